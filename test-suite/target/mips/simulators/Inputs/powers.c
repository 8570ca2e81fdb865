// sqrt, pow, and what optimisers make of pow.
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <stdio.h>

// The sign of a NaN is the processor's choice.
static void show(double value) { isnan(value) ? printf("nan %d, ", errno) : printf("%a %d, ", value, errno); }
#define SHOW(call) (errno = 0, show(call))

volatile double values[] = {0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 10, 0.1, 1.0000001, 21, 1e300, -1e300, 1e-310,
                            709.5, -1074, INFINITY, -INFINITY};

int main(void) {
  int count = sizeof values / sizeof *values, exponent;
  for (int i = 0; i < count; i++) {
    double x = values[i];
    for (int j = 0; j < count; j++) SHOW(pow(x, values[j]));
    SHOW(sqrt(x)), SHOW(exp(x)), SHOW(pow(2, x)), SHOW(log(x)), SHOW(log2(x));
    SHOW(sqrtf(x)), SHOW(powf(x, 3)), SHOW(powf(2, x)), SHOW(logf(x));
    SHOW(pow(2, i - 9)), SHOW(ldexp(x, 30 * i)), SHOW(ldexpf(x, -9 * i)), SHOW(frexp(x, &exponent));
    SHOW(log10(pow(10, i))), SHOW(exp10(i % 3));
    printf("%d\n", exponent);
  }
  SHOW(pow(values[2], NAN)), SHOW(pow(NAN, values[0])), SHOW(pow(values[4], NAN)), SHOW(sqrt(values[4] * NAN));
}
