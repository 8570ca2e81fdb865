#include <stdio.h>

typedef int vector __attribute__((vector_size(16)));

#define DIGITS(convention, name, middle) \
  __attribute__((convention)) int name(int a, middle b, int c) { return a + 10 * b + 100 * c; }

DIGITS(regparm(3), gcc_regparm, long long)
DIGITS(stdcall, gcc_stdcall, int)
DIGITS(fastcall, gcc_fastcall, int)
DIGITS(thiscall, gcc_thiscall, int)
vector gcc_vectors(vector a, vector b, vector c, int d, vector e) { return a - e + d + b - c; }

__attribute__((stdcall)) int irc_stdcall(int, long long, int);
__attribute__((fastcall)) int irc_fastcall(int, int, int);
__attribute__((thiscall)) int irc_thiscall(int, int, int);
__attribute__((regparm(3))) int irc_regparm(int, int, int);
vector irc_vectors(vector, vector, vector, vector);

int main(void) {
  vector unit = {0, 0, 0, 1};
  printf("%d %d %d %d %d\n", irc_stdcall(1, 2, 3), irc_fastcall(1, 2, 3), irc_thiscall(1, 2, 3), irc_regparm(1, 2, 3),
         irc_vectors(unit, unit * 2, unit * 4, unit * 5)[3]);
}
