// RUN: pcc %s %report | FileCheck %s
// RUN: pcc %s -DTRUSTED %report | FileCheck %s --check-prefix=TRUSTED
#include <stdio.h>
#define N 100000

double a[N], b[N], grid[N][4];
int at[N];
#pragma pcc distribute grid[block][*], a(block)

double shade(const double *from);
#pragma pcc effects shade(read)

int main(void) {
  // CHECK: :[[@LINE+5]]: loop in main is serial
  // TRUSTED: :[[@LINE+4]]: loop in main is parallel{{.*}}, partitioned
#ifdef TRUSTED
#pragma pcc independent(a) /* `at` is a permutation. */
#endif
  for (int i = 0; i < N; i++)
    a[at[i]] = b[i];

  /*
#pragma pcc serial
  */
  // CHECK: :[[@LINE+1]]: loop in main is parallel{{.*}}, partitioned
  for (int i = 0; i < N; i++)
    b[i] = shade(&a[i]);

  double top = 0;
  // CHECK: :[[@LINE+4]]: loop in main is parallel{{.*}}, partitioned
  // CHECK: max: top
#pragma pcc reduction(max : top) \
    independent
  for (int i = 0; i < N; i++) {
    if (b[i] <= top)
      continue;
    top = b[i];
  }
  printf("%g\n", top);
}
