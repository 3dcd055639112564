// Each kind of transfer, with its array, dimension, direction and width.
// RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution,partition-loops --emit=mlir \
// RUN:   | pcc - --pass-pipeline=insert-communication | FileCheck %s --implicit-check-not=mpi.exchange

#include <stdio.h>

#define N 1000
double a[N][N], b[N][N], x[N], y[N];

// CHECK:      loop.proc @main
// CHECK-NEXT:   mpi.init{{$}}
int main(void) {
    for (int i = 0; i < N; i++) {
        x[i] = i;
        for (int j = 0; j < N; j++) a[i][j] = i + j;
    }

    // CHECK: mpi.exchange "a" [{dim = 1, direction = "left", kind = "halo", width = 2}, {dim = 1, direction = "right", kind = "halo", width = 1}]
    for (int i = 2; i < N - 1; i++)
        for (int j = 1; j < N; j++) b[i][j] = a[i - 2][j] + a[i - 1][j] + a[i][j - 1] + a[i + 1][j];

    // CHECK: mpi.exchange "b" [{dim = 1, kind = "alltoallv"}]
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) a[i][j] = b[j][i];

    // CHECK: mpi.exchange "a" [{dim = 1, kind = "bcast"}]
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) b[i][j] -= a[7][j];

    // CHECK: mpi.exchange "x" [{dim = 1, kind = "allgatherv"}]
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) y[i] += b[i][j] * x[j];

    // CHECK:      dist.need on_root {
    // CHECK-NEXT:   mpi.exchange "y" [{dim = 1, kind = "gatherv"}]
    // CHECK:      mpi.on_root {
    // CHECK:        loop.call @printf
    for (int i = 0; i < N; i++) printf("%g\n", y[i]);

    // CHECK:      dist.need {
    // CHECK-NEXT:   mpi.exchange "y" [{dim = 1, kind = "bcast"}]
    return y[5] > 0;
}
