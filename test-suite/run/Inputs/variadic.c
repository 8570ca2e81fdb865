/* Variadic arguments of every size, read by clang's own code and by the library. */
#include <stdarg.h>
#include <stdio.h>

struct small { char a, b, c; };
struct mixed { int whole; double real; };
struct __attribute__((aligned(16))) pair { long long low, high; };
struct large { long long row[5]; };

static void say(const char *format, ...) {
  va_list list, copy;
  char text[16];
  va_start(list, format);
  va_copy(copy, list);
  vprintf(format, list);
  printf("[%d]\n", vsnprintf(text, sizeof text, format, copy));
  va_end(copy);
  va_end(list);
}

static void take(int rounds, ...) {
  va_list list;
  va_start(list, rounds);
  while (rounds--) {
    struct mixed mixed = va_arg(list, struct mixed);
    struct small small = va_arg(list, struct small);
    long double real = va_arg(list, long double);
    struct large large = va_arg(list, struct large);
    printf("%d %g %c%c %Lg %lld %s\n", mixed.whole, mixed.real, small.a, small.c, real, large.row[4], va_arg(list, char *));
  }
  va_end(list);
}

static void take_pair(int odd, ...) {
  va_list list;
  va_start(list, odd);
  odd += va_arg(list, int);
  __asm__("" : "+g"(odd));
  printf("%d %lld\n", odd, va_arg(list, struct pair).high);
  va_end(list);
}

int main(void) {
  struct small small = {'x', 'y', 'z'};
  struct mixed mixed = {4, 0.5};
  struct large large = {{1, 2, 3, 4, 1LL << 40}};
  say("%d %lld %s %.2f %c %Lf %*d", -1, 1LL << 50, "text", 2.675, '!', 1.25L, 4, 7);
  take_pair(1, 2, (struct pair){3, 4});
  take(2, mixed, small, 2.5L, large, "once", mixed, small, 1e100L, large, "twice");
}
