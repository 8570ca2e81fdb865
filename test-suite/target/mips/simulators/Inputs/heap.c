// Allocates many times what SPIM has, in ways that need blocks to be joined, split and grown where they are.
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

unsigned char *volatile blocks[64];
int sizes[64];

static void check(int which, int count) {
  for (int i = 0; i < count; i += 7) assert(blocks[which][i] == (unsigned char)(which + i));
}

// Takes memory behind the library's back, and leaves the end of the heap unaligned.
static void grab(void) {
  register int result asm("$2") = 9, size asm("$4") = 12;
  asm volatile("syscall" : "+r"(result) : "r"(size) : "memory");
}

int main(void) {
  for (int size = 100; size < 5000; size++) free(blocks[0] = malloc(size));
  // Neighbours join whichever is freed first.
  for (int round = 1; round < 5; round++) {
    for (int i = 0; i < 60; i++) blocks[i] = malloc(10000 + round * 100);
    for (int i = 0; i < 60; i++) free(blocks[i * 7 % 60]);
  }
  blocks[0] = 0;
  for (int size = 1000; size <= 800000; size += 1000) blocks[0] = realloc(blocks[0], size);
  assert(!realloc(blocks[0], -1) && !realloc(blocks[0], 0));
  blocks[0] = malloc(800000);
  for (int i = 0; i < 64; i++) blocks[i] = 0;
  for (int turn = 0; turn < 3000; turn++) {
    int which = rand() % 64, size = 1 + rand() % (turn % 3 ? 40 : 900);
    check(which, sizes[which]);
    if (turn % 50 == 0) grab();
    if (rand() % 2) {
      blocks[which] = realloc(blocks[which], size);
      check(which, size < sizes[which] ? size : sizes[which]);
    } else {
      free(blocks[which]);
      blocks[which] = calloc(size, 1);
      assert(!blocks[which][size - 1]);
    }
    assert((uintptr_t)blocks[which] % 8 == 0);
    for (int i = 0; i < size; i += 7) blocks[which][i] = which + i;
    sizes[which] = size;
  }
  puts("enough");
}
