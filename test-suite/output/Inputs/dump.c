#include <stdio.h>

void dump(const unsigned char *bytes, int count) {
    for (int i = 0; i < count; i++) printf("%02x", bytes[i]);
    putchar('\n');
}
