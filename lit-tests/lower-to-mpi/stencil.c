// RUN: pcc %s --parallelize=always --locality=never --emit=source | grep -v // > %t.c
// RUN: FileCheck %s < %t.c
// Only the support routines that are used are printed.
// RUN: not grep 'pcc_\|MPI_Alltoallv\|spmd_fopen' %t.c
#define _GNU_SOURCE
#include <stdio.h>

// CHECK: #define _GNU_SOURCE
// CHECK: #include <mpi.h>
// CHECK: MPI_Isend(
// CHECK: MPI_Irecv(
// CHECK: MPI_Waitall(
// CHECK: ---- The program ----
static double u[1000], v[1000], weight[1000];

int main(void)
{
    // CHECK: spmd_start();
    int steps;
    // CHECK: if (spmd_scanf("%d", &steps) != 1)
    if (scanf("%d", &steps) != 1)
        return 1;
    // CHECK: spmd_divide(1, 0, 999, 1, 0, -1);
    // CHECK-NEXT: spmd_change([[WEIGHT:[0-9]]], 8);
    // CHECK-NEXT: i_first = spmd_first();
    // CHECK-NEXT: i_last = spmd_last();
    // CHECK-NEXT: for (int i = i_first; i <= i_last; i++)
    for (int i = 0; i < 1000; i++)
        u[i] = weight[i] = i;
    for (int step = 0; step < steps; step++) {
        // CHECK: spmd_divide(1, 2, 998, 1, 0, -1);
        // CHECK-NEXT: /* Halo of u: 2 planes from the left, 1 plane from the right */
        // CHECK-NEXT: spmd_halo(u, spmd_layout(1, 0, 8000), spmd_along(8, -2, 1));
        // CHECK-NEXT: /* Halo of weight: 1 plane from the right */
        // CHECK-NEXT: if (spmd_has_changed([[WEIGHT]], 1)) {
        for (int i = 2; i < 999; i++)
            v[i] = u[i - 2] + u[i + 1] * weight[i + 1];
        // CHECK: spmd_divide(1, 2, 998, 1, 0, -1);
        // CHECK-NEXT: i_first
        for (int i = 2; i < 999; i++)
            u[i] = v[i];
    }
    // CHECK: if (spmd_follows()) {
    // CHECK-NEXT: total = 0;
    // CHECK: /* Combine the ranks' total */
    // CHECK-NEXT: total = spmd_sum_f64(total);
    double total = 1;
    for (int i = 0; i < 1000; i++)
        total += u[i];
    // CHECK: spmd_gather(u, spmd_layout(1, 0, 8000), spmd_range(8, 7, 7));
    // CHECK-NEXT: if (spmd_root()) {
    printf("%f %f\n", total, u[7]);
    return 0;
}
