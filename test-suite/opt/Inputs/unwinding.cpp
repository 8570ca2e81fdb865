// Variables that change between calls that can throw, so that landing pads get phis.
int risky(int);
struct Guard { short *count; ~Guard() { ++*count; } };

int attempts(short *count, signed char start) {
    signed char tried = start;
    int total = 0;
    try {
        Guard guard{count};
        total = risky(tried);
        tried += 1;
        total += risky(tried);
        tried += 2;
        return risky(total);
    } catch (...) {
        return total + tried;
    }
}
