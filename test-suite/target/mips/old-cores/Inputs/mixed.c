/* Code that needs much of what MIPS I lacks: products, selects, doubles in memory, conversions and unaligned words. */
int printf(const char *, ...);

struct __attribute__((packed)) record { char tag; int value; };

static double samples[8] = {1.5, -2.75, 1e9, -0.5, 3.99, -7.01, 0, 65536.25};
static float gains[4] = {0.5f, -3.5f, 100.9f, 2};
static struct record records[3] = {{1, 70000}, {2, -5}, {3, 123456789}};
static __thread int calls;
static int counter;

__attribute__((noinline)) static double blend(double a, float b, int choice) {
    calls++;
    __atomic_fetch_add(&counter, choice, __ATOMIC_SEQ_CST);
    return choice & 1 ? (a < b ? a : b) : (a != a || a > 0 ? a * b : -a);
}

__attribute__((noinline)) static int second_of(volatile struct record *pair) {
    return pair[0].value, pair[1].value;
}

int main(void) {
    unsigned hash = second_of(records);
    long long wide = 1;
    for (volatile int round = 0; round < 24; round++) {
        int i = round, value = records[i % 3].value++;
        double blended = blend(samples[i & 7], gains[i & 3], i / 3);
        samples[i & 7] = blended / 3 + (unsigned)value;
        hash = hash * 31 + (int)(blended / 1024) * (value / (i + 1)) % 977 + (int)gains[i & 3];
        wide = wide * value + (value < i ? i : (short)value) + __builtin_bswap32(hash) + __builtin_clz(hash | 1);
        switch (i % 7) {
        case 0: hash ^= hash >> 7; break;
        case 1: hash += wide >> 40; break;
        case 2: hash = hash << 3 | hash >> 29; break;
        case 4: hash -= wide % 1000; break;
        case 5: hash *= hash; break;
        }
    }
    /* The rounding mode is still the nearest. */
    printf("%u %lld %a %d %d\n", hash, wide, samples[2] / 10, calls, counter);
}
