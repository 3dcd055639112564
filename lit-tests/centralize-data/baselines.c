// Both baselines return the data to rank 0 after each partition, and `replicated` also broadcasts it before.
// RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution,partition-loops,insert-communication \
// RUN:   --emit=mlir -o %t.mlir
// RUN: pcc %t.mlir --pass-pipeline=centralize-data | FileCheck %s --implicit-check-not=mpi.broadcast
// RUN: pcc %t.mlir --pass-pipeline='centralize-data{distribution=replicated}' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,REPLICATED

double a[100000], few[4];

int main(void) {
    // CHECK:      dist.partition
    // REPLICATED:   mpi.broadcast
    // CHECK:        loop.for
    // CHECK:      mpi.recall
    for (int i = 0; i < 100000; i++) a[i] += i;

    // CHECK-NOT: mpi.recall
    for (int i = 0; i < 4; i++) few[i] = i;
    return a[7] > few[1];
}
