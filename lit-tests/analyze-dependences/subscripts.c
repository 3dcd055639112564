// Subscripts as C programs spell them.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

#include <stddef.h>
#include <string.h>

// CHECK-LABEL: loop in linearized is parallel
void linearized(double *a, int n, int m) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) a[i * m + j] *= 2;
}

// CHECK-LABEL: loop in linearized_rows is pipeline
// CHECK:       flow dependence on a: (1, 0)
void linearized_rows(double *a, int n, int m) {
    for (int i = 1; i < n; i++)
        for (int j = 0; j < m; j++) a[i * m + j] = a[(i - 1) * m + j];
}

// CHECK-LABEL: loop in row_table is parallel if a run-time test passes
// CHECK-NEXT:  test: the rows of `a` do not overlap
void row_table(double **a, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[i][j] += 1;
}

// CHECK-LABEL: loop in pointer_walk is parallel{{$}}
void pointer_walk(double *a, size_t n) {
    for (double *p = a; p != a + n; p++) *p += 1;
}

struct particle { double x, v; };

// CHECK-LABEL: loop in members is parallel{{$}}
void members(struct particle *p, int n) {
    for (int i = 1; i < n; i++) p[i].x = p[i - 1].v;
}

// CHECK-LABEL: loop in halved is serial
void halved(double *a, int n) {
    for (int i = 0; i < n; i++) a[i / 2] = a[i / 2] * 3 + i;
}

// CHECK-LABEL: loop in cleared_rows is parallel{{$}}
void cleared_rows(double a[][64], int n) {
    for (int i = 0; i < n; i++) memset(a[i], 0, sizeof a[i]);
}

// CHECK-LABEL: loop in rows_cleared_too_far is parallel if a run-time test passes
void rows_cleared_too_far(double a[][64], int n) {
    for (int i = 0; i < n; i++) memset(a[i], i, 65 * sizeof(double));
}
