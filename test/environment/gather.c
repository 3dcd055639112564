/* Each step has a halo, and then needs all of `v` on every rank. With an argument, the last iteration of the
 * first loop never ends. */
#include <stdio.h>

enum { N = 4000, STEPS = 10 };
static double u[N], v[N];

int main(int argc, char **argv) {
  double mixed = 0;
  for (int i = 0; i < N; i++) {
    u[i] = i;
    while (u[i] * (argc - 1) >= N - 1)
      u[i] = i + 0.5 * u[i];
  }
  for (int step = 0; step < STEPS; step++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = (u[i - 1] + u[i + 1]) / 2;
    for (int i = 1; i < N - 1; i++)
      u[i] = v[i];
    mixed += v[(int)mixed % N] + v[(int)v[step + 1]];
  }
  printf("%.1f\n", mixed);
}
