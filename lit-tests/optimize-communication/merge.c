// Neighbouring needs travel together, unless the second one's subscript is computed between them.
// RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution,partition-loops,insert-communication \
// RUN:   --emit=mlir -o %t.mlir
// RUN: grep dist.need %t.mlir | count 3
// RUN: pcc %t.mlir --pass-pipeline=optimize-communication | FileCheck %s --implicit-check-not=dist.need

double a[100000], b[100000];

int main(void) {
    double sum;
    int k;
    for (int i = 0; i < 100000; i++) a[i] = b[i] = i;

    // CHECK:      dist.need {
    // CHECK-NEXT:   mpi.exchange "a"
    // CHECK:        mpi.exchange "b"
    sum = a[7];
    sum += b[9];

    // CHECK:      dist.need {
    // CHECK-NEXT:   mpi.exchange "a"
    k = sum;
    return a[k] > 0;
}
