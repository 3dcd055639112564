/* Binary files of distributed arrays. A line marked "multi" must move them without a gather. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 500, M = 400 };
static double a[N][M], b[N][M], *rows[N];

static void change(int step) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      a[i][j] = i * step + j, rows[i][j] = i - j * step, b[i][j] = step;
}

static void show(void) {
  double sum = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      sum += (b[i][j] + 3 * rows[i][j]) * (i % 7 + j % 5);
  printf("%.0f %d\n", sum, rand());
}

int main(void) {
  int n = N;
  for (int i = 0; i < N; i++)
    rows[i] = malloc(M * sizeof(double));
  change(1);
  FILE *file = fopen("first", "wb");
  fputs("head", file);
  fwrite(a, sizeof a, 1, file); /* multi */
  for (int i = 0; i < n; i++) { /* multi */
    fwrite(&i, sizeof i, 1, file);
    if (fwrite(rows[i], sizeof(double), M, file) != M)
      exit(1);
  }
  fputs("tail", file);
  printf("%ld\n", ftell(file));
  fclose(file);

  change(2);
  file = fopen("first", "ab");
  size_t written = fwrite(a, sizeof(double), N * M, file); /* multi */
  fclose(file);

  char word[5] = "";
  int index;
  file = fopen("first", "rb");
  if (fread(word, 1, 4, file) != 4 || fread(b, sizeof b, 1, file) != 1) /* multi */
    return 1;
  for (int i = 0; i < n; i++) { /* multi */
    fread(&index, sizeof index, 1, file);
    fread(rows[i], sizeof(double), M, file);
  }
  printf("%zu %s %d %c\n", written, word, index, getc(file));
  show();

  /* A read that meets the end, a file without a name, and a stream in the wrong mode. */
  fseek(file, -8000, SEEK_END);
  printf("%d\n", (int)ftell(file));
  written = fread(b, sizeof(double), N * M, file);
  printf("%zu %d\n", written, feof(file));
  change(3);
  written = fwrite(a, sizeof a, 1, file);
  file = tmpfile();
  change(4);
  fwrite(a, sizeof a, 1, file);
  rewind(file);
  fread(b, sizeof b, 1, file);
  printf("%zu\n", written);
  show();
}
