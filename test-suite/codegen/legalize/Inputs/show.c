/* Printing for the tests in the folder above: each call prints one line. */
#include <stdio.h>

void show(int value) { printf("%d\n", value); }
void show64(long long value) { printf("%llx\n", value); }
void show_double(double value) { printf("%g\n", value); }

void show_bytes(const unsigned char *bytes, int count) {
  while (count--) printf("%02x", *bytes++);
  printf("\n");
}
