/* Runs a function over every pair of awkward numbers, and compares it with a C expression of `a` and `b`. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

static const u64 integers[] = {0, 1, 2, 7, 31, 32, 63, 100, 127, 128, 200, 255, 256, 0x7fff, 0x8000, 0xffff, 0x12345,
                               0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0x123456789abcdef0, -1ull >> 1,
                               1ull << 63, -200, -2, -1};
static const long double reals[] = {0.0, -0.0, 1, -1, 0.1, 2.5, -3.75, 1e10, 1e-40, INFINITY, -INFINITY, NAN};

static int checks, failures;

#define COUNT(array) (sizeof array / sizeof *array)
#define OVER(values, Result, name, Argument, expression, same) \
    for (unsigned pair = 0; pair < COUNT(values) * COUNT(values); pair++, checks++) { \
        extern Result name(Argument, Argument); \
        volatile Argument a = values[pair / COUNT(values)], b = values[pair % COUNT(values)]; \
        volatile Result got = name(a, b), wanted = (expression); \
        if (!(same)) failures++, printf("%s(%Lg, %Lg) is %Lg\n", #name, a * 1.0L, b * 1.0L, got * 1.0L); \
    }
#define INTEGERS(Result, name, Argument, expression) OVER(integers, Result, name, Argument, expression, got == wanted)
#define REALS(Result, name, Argument, expression) \
    OVER(reals, Result, name, Argument, expression, \
         got == wanted ? !signbit(got * 1.0L) == !signbit(wanted * 1.0L) : got != got && wanted != wanted)

static int verdict(void) {
    printf("%d checks, %d wrong\n", checks, failures);
    return failures != 0;
}
