/* Recursion, a sieve and a table, with nothing that LLVM's interpreter lacks. */
int putchar(int);

static char crossed[300000];
static int ways[4001];

static void show(unsigned number, int end) {
    if (number >= 10) show(number / 10, 0);
    putchar('0' + number % 10);
    if (end) putchar(end);
}

static int queens(int free, int left, int right) {
    int found = !free;
    for (int open = free & ~(left | right); open; open &= open - 1) {
        int bit = open & -open;
        found += queens(free ^ bit, (left | bit) << 1, (right | bit) >> 1);
    }
    return found;
}

int main(void) {
    volatile int size = 11;
    int primes = 0;
    ways[0] = 1;
    for (int n = 2; n < (int)sizeof crossed; n++) {
        if (crossed[n]) continue;
        primes++;
        for (int multiple = 2 * n; multiple < (int)sizeof crossed; multiple += n) crossed[multiple] = 1;
        for (int sum = n; sum <= 4000; sum++) ways[sum] = (ways[sum] + ways[sum - n]) % 1000003;
    }
    show(queens((1 << size) - 1, 0, 0), ' '), show(primes, ' '), show(ways[4000], '\n');
    return 0;
}
