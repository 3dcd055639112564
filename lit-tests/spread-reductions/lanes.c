// Sums of doubles and extremes get lanes, unless the loop could not vectorize anyway.
// RUN: pcc %s --pass-pipeline=analyze-dependences,spread-reductions --emit=source | grep -v // | FileCheck %s
// RUN: pcc %s --fp-model=strict --print-pipeline | FileCheck %s --check-prefix=STRICT
// STRICT-NOT: spread-reductions

#include <math.h>

double a[500][500], x[500];
float single[500];

// CHECK-LABEL: void substitute(
// CHECK:      pcc_lanes[pcc_lane] = 0;
// CHECK:      #pragma GCC ivdep
// CHECK-NEXT: for (pcc_lane = 0; pcc_lane <= 31; pcc_lane++) {
// CHECK-NEXT:   pcc_lanes[pcc_lane] -= a[i][pcc_strip + pcc_lane] * x[pcc_strip + pcc_lane];
// CHECK:      x[i] = x[i] + pcc_lanes[pcc_lane];
void substitute(int i) {
    for (int j = 0; j < i; j++)
        x[i] -= a[i][j] * x[j];
}

// CHECK-LABEL: double others(
// CHECK:      for (pcc_side = 0; pcc_side <= 1; pcc_side++) {
// CHECK-NOT:  continue
// CHECK:      pcc_gathered[pcc_lane] = a[pcc_strip + pcc_lane][0];
// CHECK:      pcc_lanes[pcc_lane] += 1 / sqrt(pcc_gathered[pcc_lane]);
double others(int n, int i) {
    double sum = 0;
    for (int j = 0; j < n; j++) {
        if (j == i)
            continue;
        sum += 1 / sqrt(a[j][0]);
    }
    return sum;
}

// Lanes would lose the order of +0 and -0, unless no zero can win or only one can occur.
// CHECK-LABEL: double extremes(
// CHECK: if ({{.*}} >= 95 && peak >= 0)
// CHECK: if ({{.*}} >= 95) {
// CHECK: least = pcc_lanes[pcc_lane];
double extremes(int n, double peak, double least) {
    for (int j = 0; j < n; j++)
        if (x[j] > peak)
            peak = x[j];
    for (int j = 0; j < n; j++) {
        double size = fabs(x[j]);
        if (size < least)
            least = size;
    }
    return peak - least;
}

// CHECK-LABEL: double refusals(
// CHECK-NOT: pcc_
double refusals(int n) {
    double sum = 0, peak = 0;
    float rough = 0;
    int where = 0;
    for (int j = 0; j < n; j++)
        rough += single[j];
    for (int j = 0; j < n; j++)
        sum += a[j][0];
    for (int j = 0; j < n; j++)
        sum += sin(x[j]);
    for (int j = 0; j < 8; j++)
        sum += x[j];
    for (int j = 0; j < n; j++)
        x[j] = sum += x[j];
    for (int j = 0; j < n; j++)
        if (x[j] > peak) {
            peak = x[j];
            where = j;
        }
    return sum + rough + where;
}

int main(int n, char **words) {
    substitute(n);
    return others(n, n / 2) + extremes(n, 0, 9) + refusals(n);
}
