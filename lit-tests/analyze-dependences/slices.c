// Subscripts that double and halve are judged for the sizes that the callers give, and those sizes are tested.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

#include <stdio.h>

static double work[64], rows[100][64];

static int stages_for(int n) {
  int stages = 0;
  for (int size = 1; size < n; size *= 2)
    stages++;
  return stages;
}

static void transform(double *x, int n, int stages, int skipped) {
  int width = 1, groups = n / 2;
  for (int stage = 0; stage < stages; stage++) {
    for (int g = 0; g < groups; g++)
      for (int k = skipped; k < width; k++) {
        work[2 * g * width + k] = x[g * width + k] + x[g * width + k + n / 2];
        work[2 * g * width + k + width] = x[g * width + k] - x[g * width + k + n / 2];
      }
    for (int k = 0; k < n; k++)
      x[k] = work[k];
    width *= 2;
    groups /= 2;
  }
}

// CHECK-LABEL: loop in whole is parallel if a run-time test passes
// CHECK-DAG:   `n` is 64
// CHECK-DAG:   work
static void whole(int n) {
  int stages = stages_for(n);
  for (int row = 0; row < 100; row++)
    transform(rows[row], n, stages, 0);
}

// What one row leaves in the gaps of the scratch, the next one reads.
// CHECK-LABEL: loop in with_gaps is serial
static void with_gaps(int n) {
  int stages = stages_for(n);
  for (int row = 0; row < 100; row++)
    transform(rows[row], n, stages, 1);
}

// CHECK-LABEL: loop in of_any_size is serial
static void of_any_size(int n) {
  int stages = stages_for(n);
  for (int row = 0; row < 100; row++)
    transform(rows[row], n, stages, 0);
}

int main(void) {
  whole(64);
  with_gaps(64);
  of_any_size(getchar());
  return rows[3][4] > 0;
}
