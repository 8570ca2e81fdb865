// The conversions, the arithmetic and the random numbers of stdlib.h.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define SHOW(format, call) (errno = 0, end = text, printf(format, call), printf(" %d %d, ", (int)(end - text), errno))

char *integers[] = {"", " -", "0", " +17x", "-0x1Fg", "0x", "0xg", "0b11", "0778", "zZ", "2147483647", "2147483648",
                    "-2147483648", "-2147483649", "4294967295", "-4294967296", "9223372036854775808",
                    "-9223372036854775808", "18446744073709551615", "18446744073709551616", "99999999999999999999999"};
char *floats[] = {"", "-", ".", "e5", "-.e5", "1.", " .5x", "0.1", "-0", "1e", "1e+", "1E-2z", "0x", "0x.", "0xp1", "0x1e",
                  "0x1.8p", "0x.8p-1", "in", "-inf", "infin", "INFINITYx", "1e39", "1e-50", "1e400", "1e-400",
                  "1e99999999999", "0e999", "3.4028235e38"};
volatile int seven = 7;

int main(void) {
  int bases[] = {0, 2, 8, 10, 16, 36, 1, 37};
  char *text, *end;
  for (int i = 0; i < sizeof integers / sizeof *integers; i++) {
    for (int j = 0; text = integers[i], j < 8; j++) {
      SHOW("%ld", strtol(text, &end, bases[j])), SHOW("%lu", strtoul(text, &end, bases[j]));
      SHOW("%lld", strtoll(text, &end, bases[j])), SHOW("%llu", strtoull(text, &end, bases[j]));
      putchar('\n');
    }
    printf("%d %ld %lld\n", atoi(text), atol(text), atoll(text));
  }
  for (int i = 0; i < sizeof floats / sizeof *floats; i++) {
    text = floats[i];
    SHOW("%a", strtod(text, &end)), SHOW("%a", strtof(text, &end)), printf("%a\n", atof(text));
  }
  text = "nan(1_a)b", strtod(text, &end), puts(end);
  text = "nan(1 ", strtod(text, &end), puts(end);
  div_t parts = div(-seven, 2);
  printf("%d %ld %lld %d %d\n", abs(-seven), labs(seven), llabs(-5000000000LL * seven), parts.quot, parts.rem);
  unsigned seeds[] = {0, 42, 0x7fffffff, 0x80000000, 0xfffffff0};
  for (int i = 0; i < 5; srand(seeds[i++]))
    for (int j = 0; j < 70; j++) printf("%d\n", rand());
  printf("%d\n", rand());
}
