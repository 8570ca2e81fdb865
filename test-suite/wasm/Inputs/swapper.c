/* Keeps exchanging each pair of its arguments' files. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>

int main(int argc, char **argv) {
    for (int i = 1;; i = i + 2 < argc ? i + 2 : 1)
        if (renameat2(AT_FDCWD, argv[i], AT_FDCWD, argv[i + 1], RENAME_EXCHANGE)) return perror("swapper"), 1;
}
