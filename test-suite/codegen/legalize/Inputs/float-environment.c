#include <assert.h>
#include <fenv.h>

int set_mode(int);
void keeping_environment(void (*)(void)), keeping_modes(void (*)(void)), reset_environment(void), reset_modes(void);

static volatile double one = 1, tiny = 0x1p-100, zero, sink;
static volatile long double long_one = 1;

static void disturb(void) {
    fesetround(FE_DOWNWARD);
    sink = one / zero;
}

/* Whether each unit rounds upward. */
static int rounds_up(void) {
    volatile double sum = one + tiny;
    volatile long double long_sum = long_one + tiny;
    assert((sum > 1) == (long_sum > 1));
    return sum > 1;
}

int main(void) {
    assert(set_mode(0) == 10 && fegetround() == FE_TOWARDZERO);
    assert(set_mode(3) == 3 && fegetround() == FE_DOWNWARD);
    assert(set_mode(1) == 31 && fegetround() == FE_TONEAREST && !rounds_up());
    assert(set_mode(2) == 12 && fegetround() == FE_UPWARD && rounds_up());

    keeping_environment(disturb);
    assert(rounds_up() && !fetestexcept(FE_DIVBYZERO));
    keeping_modes(disturb);
    assert(rounds_up() && fetestexcept(FE_DIVBYZERO));
    reset_modes();
    assert(!rounds_up() && fetestexcept(FE_DIVBYZERO));
    set_mode(2);
    reset_environment();
    assert(!fetestexcept(FE_ALL_EXCEPT) && !rounds_up());
}
