/* Writes, reads, moves about in, renames and removes a file in the current folder. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

static void show(FILE *file) {
  char line[32];
  rewind(file);
  while (fgets(line, sizeof line, file)) printf("<%s>", line);
  printf(" end %d at %ld\n", !!feof(file), ftell(file));
}

int main(void) {
  struct { char tag; int value; } padded, back;
  int number;
  fpos_t mark;
  padded.tag = 'p', padded.value = 258;
  FILE *file = fopen("first.txt", "w+");
  fprintf(file, "one 1\ntwo 2\n");
  fseek(file, 4, SEEK_SET);
  fgetpos(file, &mark);
  printf("%d", fscanf(file, "%d", &number));
  printf(" %d at %ld\n", number, ftell(file));
  fsetpos(file, &mark);
  fputc('9', file);
  show(file);
  fclose(file);

  printf("%d\n", rename("first.txt", "second.txt"));
  file = fopen("first.txt", "r");
  printf("%d %s\n", !file, strerror(errno));
  printf("%d\n", !fopen("second.txt", "wx"));
  file = fopen("second.txt", "a");
  printf("at %ld\n", ftell(file));
  fputs("three", file);
  file = freopen("second.txt", "r", file);
  printf("%d", fputc('!', file));
  printf(" %d\n", !!ferror(file));
  show(file);
  fclose(file);
  printf("%d", remove("second.txt"));
  printf(" %d\n", remove("second.txt"));

  file = tmpfile();
  fwrite(&padded, sizeof padded, 1, file);
  fseek(file, -(long)sizeof padded, SEEK_END);
  printf("%zu", fread(&back, sizeof back, 2, file));
  printf(" %c %d\n", back.tag, back.value);
  return fclose(file);
}
