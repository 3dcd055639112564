// Why a parallel loop is left whole, and what `parallelize=always` changes.
// RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution %report \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PROFIT
// RUN: pcc %s --pass-pipeline='analyze-dependences,unify-distribution{parallelize=always}' %report \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ALWAYS

#include <stdlib.h>

double a[1000][1000], few[10], *rows[1000];

// CHECK-LABEL: loop in small is parallel
// PROFIT-NEXT: [too-small]
// ALWAYS-NEXT: placement: concurrent
void small(void) {
    for (int i = 0; i < 10; i++) few[i] = i;
}

// CHECK:       :[[@LINE+6]]: loop in relax is parallel
// PROFIT-NEXT: [fine-grained]
void relax(int n) {
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++) {
            double sum = rand();
            for (int k = 0; k < n; k++) sum += a[i][k] * a[k][j];
            a[i][j] = sum;
        }
}

// CHECK-LABEL: loop in allocate is parallel
// CHECK-NEXT:  it stores pointers in `rows`{{.*}} [writes-pointers]
void allocate(void) {
    for (int i = 0; i < 1000; i++) rows[i] = a[i];
}

static void put(int i) {
    static double store[100000];
    store[i] += i;
}

// CHECK-LABEL: loop in out_of_sight is parallel
// CHECK-NEXT:  the part of `store` {{.*}} [not-nameable]
void out_of_sight(void) {
    for (int i = 0; i < 100000; i++) put(i);
}

// CHECK-LABEL: loop in bit_field is parallel
// CHECK-NEXT:  [not-nameable]
int bit_field(int n) {
    struct { unsigned low : 3; } sum = {0};
    for (int i = 0; i < n; i++) sum.low += i;
    return sum.low;
}

// CHECK-LABEL: loop in unused is parallel
// CHECK-NEXT:  [never-runs]
void unused(void) {
    for (int i = 0; i < 1000; i++) a[i][i] = 1;
}

// CHECK-LABEL: loop in row is parallel
// CHECK-NEXT:  [inside-partition]
void row(double *to, int n) {
    for (int j = 0; j < n; j++) to[j] = j;
}

// Taking turns would gain nothing, since the outer loop has no array to keep in place.
// CHECK-LABEL: loop in refine is serial
// CHECK-NOT:   placement
// CHECK-LABEL: loop in refine is parallel
// CHECK:       placement: concurrent
double refine(int levels) {
    double area = 0;
    int n = 1;
    for (int k = 0; k < levels; k++) {
        double sum = 0;
        for (int i = 0; i < n; i++) sum += 1 / (1 + (i + 0.5) / n);
        area = (area + sum / n) / 2;
        n *= 2;
    }
    return area;
}

int main(int n, char **argv) {
    for (int i = 0; i < 1000; i++) row(a[i], 1000);
    small();
    relax(n);
    allocate();
    out_of_sight();
    return a[n][n] + few[n] + *rows[n] + bit_field(n) + refine(n);
}
