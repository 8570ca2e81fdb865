// string.h and ctype.h. `hide` keeps the optimiser from working the results out itself.
#define _GNU_SOURCE
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *hide(char *volatile text) { return text; }
static int sign(int order) { return (order > 0) - (order < 0); }
static int place(char *start, char *found) { return found ? found - start : -1; }
static void dump(char *bytes) {
  for (int i = 0; i < 12; i++) putchar(bytes[i] ? bytes[i] : '0');
  putchar('\n');
  memset(bytes, '.', 12);
}

int main(void) {
  char *words[] = {"", "a", "abcab", "ab", "ABd", "\xe9z"}, buffer[40], *rest, *token;
  memset(buffer, '.', sizeof buffer);
  for (int i = 0; i < 36; i++) {
    char *a = hide(words[i / 6]), *b = hide(words[i % 6]);
    printf("%d %d %d %d %d ", sign(strcmp(a, b)), sign(strncmp(a, b, 2)), sign(strcasecmp(a, b)),
           sign(strncasecmp(a, b, 2)), sign(strcoll(a, b)));
    printf("%d %d %d %d ", place(a, strstr(a, b)), place(a, strpbrk(a, b)), (int)strspn(a, b), (int)strcspn(a, b));
    printf("%d %d %d %d %d ", place(a, strchr(a, *b)), place(a, strrchr(a, *b)), place(a, memchr(a, *b, strlen(a))),
           place(a, memrchr(a, *b, strlen(a))), (int)strnlen(a, i % 6));
    dump(strcat(strcpy(buffer, a), b));
    dump(strncat(strncpy(buffer, a, 7), b, 2));
    printf("%d %d ", place(buffer, stpncpy(buffer, a, 3)), place(buffer, stpcpy(buffer + 4, b)));
    dump(buffer);
    printf("%d ", place(buffer, memccpy(buffer, a, *b, strlen(a))));
    printf("%d ", (int)strxfrm(buffer + 6, b, 6));
    dump(buffer);
  }
  printf("%s %s %s\n", strdup(hide("copy")), strndup(hide("copy"), 2), strndup(hide("copy"), 9));
  for (token = strtok(strcpy(buffer, ",,one, two;;3;"), ",; "); token; token = strtok(0, ",; ")) printf("<%s>", token);
  for (token = strtok_r(strcpy(buffer, "x y"), " ", &rest); token; token = strtok_r(0, " ", &rest)) printf("<%s>", token);
  for (rest = strcpy(buffer, "a,,b,"); (token = strsep(&rest, ","));) printf("<%s>", token);
  int errors[] = {0, 12, 22, 33, 34, 4000, -7};
  for (int i = 0; i < 7; i++) puts(strerror(errors[i]));

  int (*volatile tests[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit,  isgraph, islower, isprint,
                                  ispunct, isspace, isupper, isxdigit, isascii, tolower, toupper, toascii};
  for (int c = -128; c < 256; c++) {
    printf("%d: %d %d %d %d %d,", c, isalpha(c), isspace(c), ispunct(c), tolower(c), toupper(c));
    for (int i = 0; i < 16; i++) printf(" %x", tests[i](c));
    putchar('\n');
  }
}
