/* printf and scanf, the heap and the string routines, for comparison with a C library's. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const float_formats[] = {"%f", "%e", "%g", "%a", "%.0f", "%#.0f", "%.17g", "%+12.3f|", "%-14.2E|",
                                            "%015.4G", "% .3a", "%.30f"};
static const char *const integer_formats[] = {"%d", "%u", "%#X", "%#o", "%-5d|", "%05d", "%+.3d", "%.0d", "%#010x",
                                              "%hhd", "%hu", "%%%i"};

int main(void) {
    int a, b;
    char word[8], next;
    long long wide;
    short half;
    int count = scanf("%d %i,%5s%c %lld %hx %*d %%", &a, &b, word, &next, &wide, &half);
    printf("%d %d %d %s %c %lld %llx %d %*d %.*s %p\n", count, a, b, word, next, wide, wide, half, a, b, 2, word, NULL);

    double real;
    float single;
    while ((count = scanf("%lf %f", &real, &single)) == 2) {
        for (int i = 0; i < 12; i++) printf(" %d", printf(float_formats[i], real)), putchar(' ');
        printf("%a\n", single);
    }
    printf("%d %d\n", count, getchar());
    for (int value = -300; value <= 300; value += 300) {
        for (int i = 0; i < 12; i++) printf(integer_formats[i], value), putchar(' ');
        puts("");
    }

    /* More in all than SPIM's heap holds, so blocks must be reused. */
    for (int i = 0; i < 40; i++) free(memset(malloc(50000 - i * 1000 + b), 1, 100));
    char *volatile text = calloc(b, 1);
    memcpy(text, word, strlen(word));
    memmove(text + 2, text, b - 26);
    memmove(text, text + 1, b - 28);
    printf("%s %d %d\n", text, strcmp(text, word) > 0, strcmp(word, text + 2));
    exit(3);
}
