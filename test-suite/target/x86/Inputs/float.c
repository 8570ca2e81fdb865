#include "edges.h"

int main(void) {
    REALS(double, scaled, double, a * 0.1 - b)
    REALS(float, smaller, float, a < b ? a : b)
    REALS(double, not_below, double, a < b ? b : a)
    REALS(double, blended, double, a <= b ? -a : fabs(b))
    REALS(int, equal_branch, double, a == b ? 3 : 8)
    REALS(int, equal_select, float, a == b ? 3 : 8)
    REALS(int, unequal, float, a != b)
    INTEGERS(double, from_integer, int, a)
    INTEGERS(int64_t, round_trip, int64_t, (double)a * 0.75)
    REALS(long double, extended, long double, (a - b) / b)
    REALS(int, extended_less, long double, a < b)
    return verdict();
}
