#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

double gap(double, double, int), seldom_used(double, double, int), larger(double, double), root(double);
double nearest(double), from_u64(uint64_t), from_i128(int64_t, uint64_t);
float narrow(double), from_u32(uint32_t), from_i64(int64_t);
int flags_of_unused(int), new_flags(double, double), less(double, double), less_signalling(double, double);
uint32_t to_u32(double);
uint64_t to_u64(double);
int64_t to_i64(double);
void quarters(float *, const float *), pair(float *, const float *);

int read_flags(void) { return fetestexcept(FE_ALL_EXCEPT); }

static int failures;

/* `holds` is true in this mode, and raises just `flags`. */
#define CHECK(mode, flags, holds) \
    do { \
        fesetround(mode); \
        feclearexcept(FE_ALL_EXCEPT); \
        volatile int held = (holds); \
        int raised = read_flags(); \
        fesetround(FE_TONEAREST); \
        if (!held || raised != (flags)) failures++, printf("line %d: %d, with flags %#x\n", __LINE__, held, raised); \
    } while (0)

int main(void) {
    volatile double nan = NAN;
    CHECK(FE_DOWNWARD, FE_INEXACT, gap(1, 3, FE_UPWARD) == 0x1p-54);
    CHECK(FE_TONEAREST, FE_DIVBYZERO, flags_of_unused(FE_DIVBYZERO));
    CHECK(FE_TONEAREST, FE_DIVBYZERO, seldom_used(1, 0, 0) == 0);
    CHECK(FE_TONEAREST, FE_DIVBYZERO, new_flags(1, 0) == FE_DIVBYZERO);

    CHECK(FE_TONEAREST, 0, !less(nan, 1));
    CHECK(FE_TONEAREST, FE_INVALID, !less_signalling(nan, 1));
    CHECK(FE_TONEAREST, 0, less_signalling(0, 1));
    CHECK(FE_TONEAREST, 0, larger(nan, 2) == 2 && larger(2, nan) == 2 && larger(1, 2) == 2);
    CHECK(FE_DOWNWARD, FE_INEXACT, root(2) == 0x1.6a09e667f3bccp0);
    CHECK(FE_UPWARD, FE_INEXACT, nearest(1.25) == 2);
    CHECK(FE_UPWARD, FE_INEXACT, narrow(0x1.0000001p0) == 0x1.000002p0f);

    CHECK(FE_TONEAREST, 0, to_u32(3) == 3 && to_u32(0x1.8p31) == 0xc0000000);
    CHECK(FE_DOWNWARD, 0, to_u64(3) == 3 && to_u64(0x1.8p63) == 3ull << 62);
    CHECK(FE_TONEAREST, 0, to_i64(-0x1p63) == INT64_MIN);
    CHECK(FE_TONEAREST, FE_INVALID, (to_i64(0x1p63), 1));
    CHECK(FE_TONEAREST, FE_INVALID, (to_u64(nan), 1));

    CHECK(FE_DOWNWARD, 0, !signbit(from_u32(0)) && !signbit(from_u64(0)) && !signbit(from_i128(0, 0)));
    CHECK(FE_DOWNWARD, FE_INEXACT, from_u32(UINT32_MAX) == 0x1.fffffep31f);
    CHECK(FE_TOWARDZERO, FE_INEXACT, from_u64(UINT64_MAX) == 0x1.fffffffffffffp63);
    CHECK(FE_UPWARD, FE_INEXACT, from_u64((1ull << 63) + 1) == 0x1.0000000000001p63);
    CHECK(FE_DOWNWARD, FE_INEXACT, from_i64(-(1ll << 60) - 1) == -0x1.000002p60f);
    CHECK(FE_UPWARD, FE_INEXACT, from_i128(1ll << 60, 1) == 0x1.0000000000001p124);
    CHECK(FE_UPWARD, FE_INEXACT, from_i128(-(1ll << 60), 1) == -0x1.fffffffffffffp123);
    CHECK(FE_TONEAREST, FE_INEXACT, from_i128((1ll << 60) + 128, 0) == 0x1p124);
    CHECK(FE_TONEAREST, FE_INEXACT, from_i128((1ll << 60) + 128, 1) == 0x1.0000000000001p124);
    CHECK(FE_TONEAREST, 0, from_i128(INT64_MIN, 0) == -0x1p127 && from_i128(-1, -7) == -7);

    float tops[4] = {1, 2, 3, 4}, bottoms[4] = {4, 4, 4, 0};
    CHECK(FE_TONEAREST, 0, (pair(tops, bottoms), tops[1] == 0.5f));
    CHECK(FE_TONEAREST, FE_DIVBYZERO, (quarters(tops, bottoms), tops[2] == 0.75f));
    return failures;
}
