// Arrays that may overlap are told apart by what the calls pass, or else by a test at run time.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

#include <stdlib.h>

// CHECK-LABEL: loop in apart is parallel{{$}}
static void apart(double *to, const double *from, int n) {
    for (int i = 0; i < n; i++) to[i] = from[i + 1];
}

// CHECK-LABEL: loop in overlapping is parallel if a run-time test passes
// CHECK-NEXT:  test: `from` and `to` do not overlap
static void overlapping(double *to, const double *from, int n) {
    for (int i = 0; i < n; i++) to[i] = from[i];
}

// CHECK-LABEL: loop in accumulate is serial
// CHECK-NEXT:  `total` and `from` may be the same storage{{.*}} [may-alias]
static void accumulate(double *total, const double *from, int n) {
    for (int i = 0; i < n; i++) *total += from[i];
}

static double *vector(int n) { return malloc(n * sizeof(double)); }

int main(int n, char **argv) {
    double *a = vector(n + 1), *b = vector(n + 1);
    apart(a, b, n);
    apart(b, a, n);
    overlapping(a + 1, a, n);
    accumulate(a + 2, a, n);
    return a[0] > 0;
}
