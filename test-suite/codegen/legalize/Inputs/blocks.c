/* Runs the functions of blocks.sh beside the C library's. */
#include <stdio.h>
#include <string.h>

extern const int count;
extern const struct {
  int size, align;
  void (*copy[3])(char *, char *);
  void (*set[2])(char *, int);
  int (*compare)(char *, char *);
} cases[];

static _Alignas(16) char ours[2100], theirs[2100];
static int faults;

static void reset(void) {
  for (unsigned i = 0; i < sizeof ours; i++) ours[i] = theirs[i] = i * 7 + i / 256;
}

static void check(int holds, const char *what, int size) {
  if (!holds) faults += printf("%s of %d bytes\n", what, size) > 0;
}

int main(void) {
  for (int i = 0; i < count; i++) {
    int size = cases[i].size, to = 16 + cases[i].align, sources[] = {1048, 1048, 16, 16 + 2 * cases[i].align};
    for (int j = 0; j < 4; j++) {
      reset();
      cases[i].copy[j < 2 ? j : 2](ours + to, ours + sources[j]);
      memmove(theirs + to, theirs + sources[j], size);
      check(!memcmp(ours, theirs, sizeof ours), "copy", size);
    }
    for (int j = 0; j < 2; j++) {
      reset();
      cases[i].set[j](ours + to, 0x1a5);
      memset(theirs + to, 0xa5, size);
      check(!memcmp(ours, theirs, sizeof ours), "fill", size);
    }
    for (int changed = -1; changed <= size; changed++) {
      ours[to + changed] ^= 0x80;
      check(!cases[i].compare(ours + to, theirs + to) == (changed < 0 || changed == size), "comparison", size);
      ours[to + changed] ^= 0x80;
    }
  }
  printf("%d faults in %d cases\n", faults, count);
}
