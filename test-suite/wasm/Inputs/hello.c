#include <stdio.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int main(int argc, char **argv) {
    enum { COUNT = 100000 };
    int *numbers = malloc(COUNT * sizeof *numbers);
    for (int index = 0; index < COUNT; index++) numbers[index] = index * 7919 % COUNT;
    qsort(numbers, COUNT, sizeof *numbers, ascending);
    printf("%d %d %.3f %s\n", argc, numbers[4321], numbers[2] / 3.0, fopen("file", "r") ? "opened" : "no files");
    return 0;
}
