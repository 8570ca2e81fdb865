/* Sets, counts, infinities and NaNs, for comparison with a C library's. */
#include <stdio.h>

int main(void) {
    char line[32], word[32], rest[32];
    int taken = -1, count;
    signed char small[2] = {9, 9};
    long long wide = -1;
    count = scanf("%31[^\n]%n %[]a-c-]%*[0-9]%3[^]x]%lln", line, &taken, word, rest, &wide);
    printf("%d <%s> %d <%s> <%s> %lld\n", count, line, taken, word, rest, wide);
    count = scanf("%[-z-a]%*n%[q]", word, rest);
    printf("%d <%s> <%s>\n", count, word, rest);
    printf("%'d%n %s%hhn %5%|%Lf %zu %jd\n", 1234567, &taken, "abc", small, 1.5L, sizeof line, wide);
    printf("%d %d %d\n", taken, small[0], small[1]);

    double real;
    float single;
    while ((count = scanf("%lf %G", &real, &single)) == 2) printf("%f %F\n", real, single);
    printf("%d\n", count);
    return 0;
}
