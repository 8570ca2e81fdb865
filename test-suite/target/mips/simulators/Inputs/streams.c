// stdio.h, on the standard streams and on strings.
#define _GNU_SOURCE
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void everywhere(const char *format, ...) {
  char text[8], whole[40];
  va_list list;
  va_start(list, format), vfprintf(stderr, format, list), va_end(list);
  va_start(list, format), vprintf(format, list), va_end(list);
  va_start(list, format), vsnprintf(text, sizeof text, format, list), va_end(list);
  va_start(list, format), vsprintf(whole, format, list), va_end(list);
  printf("<%s><%s>\n", text, whole);
}

int main(void) {
  char line[400], word[20], *volatile name = "name", *long_line = 0;
  size_t size = 0;
  int a = 0, b = 0, used = 0;
  double real = 0;
  setvbuf(stdout, 0, _IONBF, 0);
  everywhere("%d %5.2f %lld\n", 1, 2.5, 1LL << 40);
  fprintf(stderr, "plain\n"), fprintf(stderr, "%s", name), fprintf(stderr, "%c", *name), fputs("\n", stderr);
  printf("%d\n", fprintf(stderr, "%-200s|%200s\n", "é", "€"));
  printf("%d\n", fprintf(stdout, "%5d|", 42));
  printf("%d\n", (int)fwrite("a\0bcde", 2, 3, stdout));
  printf("%d\n", fputc(0x141, stdout)), putc_unlocked('u', stdout), putc_unlocked('v', stderr);
  errno = ERANGE, perror("why"), perror("");
  for (int room = 0; room < 9; room++) {
    strcpy(word, "untouched");
    printf("%d %s\n", snprintf(word, room, "%3d%s", room, name), word);
  }
  printf("%d ", sprintf(line, "%s", name)), printf("%d %s\n", sprintf(line + 4, "%06.1f%n", -2.25, &used), line);

  printf("%d ", ungetc('7', stdin)), printf("%d ", fscanf(stdin, "%d", &a)), printf("%d\n", a);
  // A string is read in the middle of a line of the input.
  printf("%d ", sscanf("12 0x1f 2.5e1 tail", "%d%i%lf %3s%n", &a, &b, &real, word, &used));
  printf("%d %d %g %s %d\n", a, b, real, word, used);
  printf("%d %d %d %d\n", sscanf(" ", "%d", &a), sscanf("x", "%d", &a), sscanf("1", "%d%d", &a, &b), sscanf("e5", "%lf", &real));
  printf("%d\n", sscanf("0xp", "%lf", &real));
  for (int i = 1; i < 6; i++) printf("[%s]", fgets(line, i, stdin));
  a = fgetc(stdin), ungetc(a, stdin), printf("%c%c\n", a, getchar_unlocked());
  printf("%d ", (int)getline(&long_line, &size, stdin)), fputs(long_line, stdout);
  printf("%d ", (int)getline(&long_line, &size, stdin)), fputs(long_line, stdout);
  printf("%d ", (int)fread(line, 2, 2, stdin)), printf("%.4s %d\n", line, feof(stdin));
  while (fgets(line, sizeof line, stdin)) printf("[%s]", line);
  printf("%d %d %d ", feof(stdin), feof_unlocked(stdin), ferror(stdin)), printf("%d\n", (int)getline(&long_line, &size, stdin));
  ungetc('z', stdin), printf("%d ", feof(stdin)), printf("%d ", getchar()), printf("%d\n", getchar());
}
