#include <cstdio>

extern "C" int catches(int kind), filters(int kind);

struct Guard {
    ~Guard() { std::puts("gcc cleanup"); }
};

extern "C" void thrower(int kind) {
    Guard guard;
    if (kind == 1) throw 11;
    if (kind == 2) throw 2.5;
    if (kind == 3) throw "text";
    if (kind == 4) throw 'c';
}

int main() {
    for (int kind = 0; kind < 4; kind++) try {
        std::printf("result %d\n", catches(kind));
    } catch (const char *text) {
        std::printf("gcc caught %s\n", text);
    }
    for (int kind : (int[]){1, 2, 4}) try {
        std::printf("filtered %d\n", filters(kind));
    } catch (...) {
        std::puts("allowed");
    }
}
