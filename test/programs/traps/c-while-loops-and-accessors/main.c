/* Loops that are counted in all but spelling, loops that only look so, and elements reached through functions. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define N 50

typedef struct { size_t columns; double *cells; } matrix;

static double *at(matrix *m, size_t i, size_t j) { return &m->cells[i * m->columns + j]; }
static double get(matrix m, size_t i, size_t j) { return m.cells[i * m.columns + j]; }

static void say(const char *format, ...) {
  va_list items;
  va_start(items, format);
  vprintf(format, items);
  va_end(items);
}

static void doubled(double *to, const double *from, const double *end) {
  while (from < end) *to++ = 2 * *from++; /* expect: parallel */
}

static void bump(double *p, unsigned n) {
  while (n--) *p++ += 1; /* expect: parallel */
}

int main(int argc, char **argv) {
  static double a[N], b[N];
  static char text[N + 1];
  size_t n = N - 1 + argc, k;
  int i = 0;
  double weight;

  while (i < N) { /* expect: parallel */
    a[i] = i * i; /* This comment survives. */
    i++;
  }
  doubled(b, a, a + n);
  bump(b, n);
  bump(b, 0);
  for (k = n; k-- > 0;) a[k] += b[k]; /* expect: parallel */
  say("%d %zu\n", i, k);
  for (k = 0; k + 1 < n; k++) b[k] = a[k + 1] - a[k]; /* expect: parallel */
  for (size_t j = 0; j != n; ++j) b[j] += j; /* expect: parallel */
  for (int up = 0, down = N - 1; up <= N - 2; up += 3, down--) a[up] = b[down]; /* expect: parallel */
  for (int tile = 0; tile < N; tile += 8) /* expect: parallel */
    for (int j = tile; j < tile + 8 && j < N; j++) b[j] += a[j];
  for (k = -1, i = 0; k < n; k++, i++) a[i] = -1;
  i = 0;
  while (i < N) { /* expect: serial */
    if (a[i] > 900) i++;
    b[i % N] += 1;
    i++;
  }
  for (i = 0; i < N; i++) { /* expect: parallel */
    switch (i % 3) {
    case 0: a[i] += 1; /* Falls through. */
    case 1: weight = 2; break;
    default: weight = 3;
    }
    a[i] *= weight;
    text[i] = 'a' + i % 26;
  }
  for (i = 0; i < N; i++) { /* expect: serial */
    switch (i % 4) {
    case 0: weight = i; break;
    case 1: break;
    default: weight = 3;
    }
    b[i] *= weight;
  }

  for (i = 0; i < N; i++) {
    /* No code before the loop can name these. */
    static int calls, width = 3;
    static double sum;
    for (int j = 0; j < width; j++) b[i] += a[j] + calls;
    calls++;
    sum += b[i];
  }
  for (i = 0; i < N; i++) {
    static int width = 4;
    for (int j = 0; j < width; j++) b[i] += a[j];
  }

  matrix m = {n, malloc(n * n * sizeof(double))};
  for (size_t r = 0; r < n; r++) /* expect: parallel */
    for (size_t c = 0; c < n; c++) *at(&m, r, c) = a[r] + b[c];
  for (size_t r = 0; r < n; r++) /* expect: parallel */
    a[r] += get(m, (r + 1) % n, r);
  for (i = 0; i < N; i++) say("%g %g\n", a[i], b[i]);
  say("%s\n", text);
  return 0;
}
