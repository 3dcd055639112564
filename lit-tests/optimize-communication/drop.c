// A need goes if its data is valid already, and stays once a partition has written the data again.
// RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution,partition-loops,insert-communication \
// RUN:   --emit=mlir -o %t.mlir
// RUN: grep dist.need %t.mlir | count 4
// RUN: pcc %t.mlir --pass-pipeline=optimize-communication | FileCheck %s --implicit-check-not=dist.need

double a[100000];

int main(void) {
    // Nothing is distributed when the program starts.
    double sum = a[7];

    // CHECK: dist.partition
    for (int i = 0; i < 100000; i++) a[i] += i;
    // CHECK:      dist.need {
    // CHECK-NEXT:   mpi.exchange "a"
    // CHECK-NOT:    mpi.exchange
    sum += a[7];
    sum *= a[7];

    // CHECK: dist.partition
    for (int i = 0; i < 100000; i++) a[i] += sum;
    // CHECK: dist.need {
    return a[7] > 0;
}
