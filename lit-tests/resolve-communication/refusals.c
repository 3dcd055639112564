// Each array has an obstacle of its own, which does not keep the others on the runtime.
// RUN: pcc %s --parallelize=always %report | FileCheck %s --implicit-check-not='`plain` needs'
// RUN: pcc %s --parallelize=always --communication=direct %report | FileCheck %s --check-prefix=DIRECT
// RUN: pcc %s --parallelize=always --communication=runtime %report | not grep 'the runtime'
#include <stdio.h>
#include <stdlib.h>

static double plain[100], front[100][100], stepped[100], partner[100], halves[100], reversed[100], uneven[100];

static struct { double x; const char *name; } named[100];

static void fill(double *part, int n)
{
    for (int i = 0; i < n; i++)
        part[i] = i;
}

int main(void)
{
    // CHECK-DAG: the program needs the runtime: rank 0 must call `getenv` for all ({{.*}}refusals.c:[[@LINE+1]]) [runtime-service]
    int n = getenv("SHORT") ? 10 : 90;
    for (int i = 0; i < 100; i++)
        plain[i] = i;
    printf("%f\n", plain[n]);

    // CHECK-DAG: `front` needs the runtime: ranks pass parts of it down a pipeline
    // CHECK-DAG: `partner` needs the runtime: it is used together with `front`
    for (int i = 0; i < 100; i++)
        for (int j = 0; j < 100; j++)
            front[i][j] = partner[i] = i;
    for (int i = 1; i < 100; i++)
        for (int j = 1; j < 100; j++)
            front[i][j] = front[i - 1][j] + front[i][j - 1] * partner[i];
    printf("%f\n", front[n][n]);

    // CHECK-DAG: `stepped` needs the runtime: a loop is divided only if a test passes {{.*}} [runtime-schedule]
    for (int i = 0; i < 100; i += n)
        stepped[i] = i;
    printf("%f\n", stepped[n]);

    // CHECK-DAG: `part` needs the runtime: it is reached through a pointer or an argument that may be a part of it {{.*}} [runtime-layout]
    fill(halves + 50, 50);
    printf("%f\n", halves[n]);

    // CHECK-DAG: `reversed` needs the runtime: a loop does not write it one plane or one row an iteration
    for (int i = 0; i < 100; i++)
        reversed[99 - i] = i;
    printf("%f\n", reversed[n]);

    // CHECK-DAG: `grown` needs the runtime: its size is known only to the allocator
    double *grown = aligned_alloc(64, 128 * sizeof *grown);
    for (int i = 0; i < 100; i++)
        grown[i] = i;
    printf("%f\n", grown[n]);

    // CHECK-DAG: `named` needs the runtime: its planes hold pointers, which mean nothing on another rank
    named[n].name = "chosen";
    for (int i = 0; i < 100; i++)
        named[i].x = i;
    printf("%f\n", named[n].x);

    // CHECK-DAG: `uneven` needs the runtime: loops run over different parts of it, {{.*}} [runtime-is-faster]
    // DIRECT-NOT: `uneven` needs
    for (int i = 0; i < n; i++)
        uneven[i] = i;
    for (int i = 0; i < 100; i++)
        uneven[i] += 1;
    printf("%f\n", uneven[n]);
    return 0;
}
