/* A serial program that calls a hand-written routine, between divided loops and inside one. */
#include <stdio.h>

double shared_sum(const double *values, int count);
static double a[1000], sums[1000];

int main(void) {
  for (int i = 0; i < 1000; i++)
    a[i] = i;
  double all = shared_sum(a, 1000);
  for (int i = 0; i < 1000; i++)
    sums[i] = shared_sum(a, i);
  printf("%.0f %.0f %.0f\n", all, sums[10], sums[999]);
}
