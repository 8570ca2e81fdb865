/* Sorting, exit handlers, jumps, maths, and the formats that the simulators lack. */
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

struct entry { const char *name; int key; };
static jmp_buf escape;
static volatile double half = 0.5, three = 3;

static int by_key(const void *a, const void *b) { return ((struct entry *)a)->key - ((struct entry *)b)->key; }
static int give_up(const void *a, const void *b) { longjmp(escape, 4); }
static void first(void) { puts("registered first"); }
static void second(void) { puts("registered second"); }
__attribute__((constructor(200))) static void later(void) { puts("later"); }
__attribute__((constructor(101))) static void sooner(void) { puts("sooner"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

int main(void) {
  struct entry all[] = {{"c", 2}, {"a", 1}, {"d", 2}, {"e", 3}, {"b", 1}}, wanted = {0, 3};
  double whole;
  int exponent, jumped;
  atexit(first), atexit(second);
  qsort(all, 5, sizeof *all, by_key);
  for (int i = 0; i < 5; i++) fputs(all[i].name, stdout);
  printf(" %s\n", ((struct entry *)bsearch(&wanted, all, 5, sizeof *all, by_key))->name);
  if ((jumped = setjmp(escape)) == 0) qsort(all, 5, sizeof *all, give_up);
  printf("%2$d %1$s\n", "jumped", jumped);

  printf("%.12g %.12g %.12g %.12g\n", sin(half), atan2(half, three), tgamma(three), cbrt(three));
  printf("%.6g %ld %g %g\n", cosf(half), lround(-three * half), fmod(-three, 2 * half + half / 2), rint(5 * half));
  printf("%g", modf(three * half, &whole));
  printf(" %g %g", whole, frexp(three, &exponent));
  printf(" %d %g\n", exponent, fma(three, half, -1));
  printf("%.20Lg %La %.3La %Le\n", sqrtl(three), (long double)three / 7, 1.0L - LDBL_EPSILON, strtold("1e-300", 0));
  printf("%a %.0a %#g %.17g %.0f %.0f %G\n", DBL_MIN / 8, three * half, 100.0, DBL_MAX, half, 3 * half, 1e-10);
  lldiv_t parts = lldiv(-7000000000LL, 3);
  printf("%lld %lld %d\n", parts.quot, parts.rem, div(7, -2).rem);
  exit(0);
}
