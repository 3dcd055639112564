// A template is dealt out in turn if its loops shrink, and not if they only have triangular work.
// RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution --emit=mlir | FileCheck %s
// RUN: pcc %s --pass-pipeline='analyze-dependences,unify-distribution{cyclic=never}' --emit=mlir | not grep 'cutting.*cyclic'
// RUN: pcc %s --pass-pipeline='analyze-dependences,unify-distribution{cyclic=4}' --emit=mlir \
// RUN:   | FileCheck %s --check-prefix=FORCED
// RUN: not pcc %s --pass-pipeline='unify-distribution{cyclic=0}' 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK:          dist.align @shrinking dim 1
// CHECK-NEXT:     cutting = {cyclic = 0
// CHECK:          dist.align @triangle dim 1
// CHECK-NOT:      cyclic =
// CHECK:          loop.proc
// FORCED-COUNT-2: cutting = {cyclic = 4
// BAD: option 'cyclic' cannot be '0'; it is auto, never or a number from 1
double shrinking[900][900], triangle[900][900];

int main(void) {
  for (int k = 0; k < 899; k++)
    for (int i = k + 1; i < 900; i++)
      for (int j = k + 1; j < 900; j++)
        shrinking[i][j] -= shrinking[i][k] * shrinking[k][j];
  for (int i = 0; i < 900; i++)
    for (int j = 0; j < i; j++)
      triangle[i][j] = i - j;
  return shrinking[899][899] + triangle[899][1];
}
