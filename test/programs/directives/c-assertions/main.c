/* Scatters through a permutation, into the heap and into a global. */
#include <stdio.h>
#include <stdlib.h>

#define N 2003
static int rank_of[N];

static void permute(double *to, const double *from, const int *at, int n) {
#pragma pcc independent
  for (int i = 0; i < n; i++) /* expect: parallel */
    to[at[i]] = 2 * to[at[i]] + from[i];
}

int main(void) {
  double *a = malloc(N * sizeof *a), *b = malloc(N * sizeof *b);
  int *at = malloc(N * sizeof *at);
  for (int i = 0; i < N; i++) {
    at[i] = 11 * i % N;
    a[i] = i;
    b[i] = -i;
  }
  permute(a, b, at, N);
  permute(b, a, at, 3);
  permute(b, a, at, N);
#pragma pcc independent(rank_of)
  for (int i = 0; i < N; i++) /* expect: parallel */
    rank_of[at[i]] = i;
  for (int i = 0; i < N; i += 97)
    printf("%g %g %d\n", a[i], b[i], rank_of[i]);
  return 0;
}
