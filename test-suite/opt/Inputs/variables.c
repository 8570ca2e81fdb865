// Many variables that meet at joins and in loops, which is where debug records and phis come together.
int printf(const char *, ...);

struct span { short low, high; long long weight; };

static int order(int a, int b, int c) {
    int least = a, most = b, swaps = 0;
    if (least > most) { least = b; most = a; swaps = 1; }
    if (c < least) { least = c; swaps += 2; } else if (c > most) { most = c; swaps += 4; }
    return least * 100 + most * 10 + swaps;
}

static unsigned char checksum(const char *text) {
    unsigned char low = 1, high = 0;
    for (;;) {
        char next = *text++;
        if (!next) break;
        if (next == ' ') continue;
        int wide = low + next;
        low = wide;
        high += low;
        if (high & 1) { unsigned char old = low; low = high; high = old; }
    }
    return low ^ high;
}

static struct span widen(struct span span, const signed char *values, int count) {
    int index = 0;
    while (1) {
        if (index == count) break;
        short value = values[index++];
        if (value < span.low) { span.low = value; span.weight -= index; }
        if (value > span.high) { span.high = value; span.weight *= 3; }
    }
    return span;
}

static int evaluate(const char *program) {
    int top = 0, below = 0;
    _Bool negate = 0;
again:
    switch (*program++) {
    case '+': top += below; below = 0; goto again;
    case '*': top *= below; below = 1; goto again;
    case '-': negate = !negate; goto again;
    case '0' ... '9': below = top; top = program[-1] - '0'; goto again;
    case 0: break;
    default: top = below = -1; goto again;
    }
    return negate ? below - top : top + below;
}

static float blend(float from, float to, int steps) {
    float value = from, step = (to - from) / 4;
    do {
        double wide = value;
        if (steps & 1) { value = wide + step; step = -step; } else { value = wide * 2; }
    } while (--steps);
    return value + step;
}

int main(void) {
    static const signed char values[] = {3, -7, 12, 0, -9, 40};
    struct span span = widen((struct span){0, 0, 1}, values, 6);
    printf("%d %d %d %d\n", order(5, 2, 9), order(1, 4, 0), checksum("debug records"), evaluate("34*5+-"));
    printf("%d %d %lld %d\n", span.low, span.high, span.weight, (int)blend(1, 9, 5));
    return 0;
}
