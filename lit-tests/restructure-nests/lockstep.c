// Iterations whose inner loops do not vectorize run in lockstep, if they all take the same way through those loops.
// RUN: pcc %s --pass-pipeline=analyze-dependences,restructure-nests --emit=source | grep -v // | FileCheck %s

#include <math.h>

struct body {
    double x, y, pull;
} b[1000];
double a[100][1000], total;
int length[1000];

static void solve(double *v, int n) {
    for (int k = 1; k < n; k++)
        v[k] = v[k] / v[k - 1];
}

// CHECK-LABEL: void lines(
// CHECK:      pcc_w[100][32]
// CHECK:      for (pcc_k{{.*}} = 1;
// CHECK-NEXT:   #pragma GCC ivdep
// CHECK-NEXT:   for (pcc_lane = 0; pcc_lane <= pcc_last_lane; pcc_lane++) {
// CHECK-NEXT:     pcc_w[pcc_k{{.*}}][pcc_lane] = pcc_w[
// CHECK:      a[0][pcc_strip + pcc_lane] = pcc_w[n - 1][pcc_lane];
// CHECK:      solve(w, n);
void lines(int n, int m) {
    for (int i = 0; i < m; i++) {
        double w[100];
        for (int k = 0; k < n; k++)
            w[k] = a[k][i];
        solve(w, n);
        a[0][i] = w[n - 1];
    }
}

// CHECK-LABEL: void pulls(
// CHECK:      if (pcc_is_gathered == 0) {
// CHECK:      pcc_gathered[pcc_lane] = b[pcc_strip + pcc_lane].x;
// CHECK:      pcc_sum[pcc_lane] += 1 / (b[pcc_j].x - pcc_gathered[pcc_lane]);
// CHECK:      if ({{.*}}pcc_j - pcc_strip != pcc_lane) {
void pulls(int n) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++) {
            if (j == i)
                continue;
            sum += 1 / (b[j].x - b[i].x);
        }
        b[i].pull = sum;
    }
}

// CHECK-LABEL: void refusals(
// CHECK-NOT: pcc_
void refusals(int n, int m) {
    // The lanes' loops differ.
    for (int i = 0; i < m; i++) {
        double w[100];
        for (int k = 0; k < length[i]; k++)
            w[k] = a[k][i];
        solve(w, length[i]);
        a[0][i] = w[0];
    }
    // The scratch is too large.
    for (int i = 0; i < m; i++) {
        double w[10000];
        for (int k = 0; k < n; k++)
            w[k] = a[k % 100][i];
        solve(w, n);
        a[0][i] = w[n - 1];
    }
    // A sum over the lanes would change its order, and a vector's sine its bits.
    for (int i = 0; i < m; i++) {
        double w[100];
        for (int k = 0; k < n; k++)
            w[k] = a[k][i];
        solve(w, n);
        total += w[n - 1];
    }
    for (int i = 0; i < m; i++) {
        double w[100];
        for (int k = 0; k < n; k++)
            w[k] = sin(a[k][i]);
        solve(w, n);
        a[0][i] = w[n - 1];
    }
    // Nothing is gained: the recurrence would leap from row to row, and the other loop vectorizes as it is.
    for (int i = 0; i < 100; i++)
        solve(a[i], m);
    for (int i = 0; i < m; i++) {
        double w[100];
        for (int k = 0; k < n; k++)
            w[k] = 2 * b[k].x;
        a[0][i] = w[n - 1];
    }
}
