// Parallel loops that threads do not share, each with its reason.
// RUN: split-file %s %t
// RUN: pcc --target=openmp --locality=never %t/loops.c %report | FileCheck %t/loops.c
// RUN: pcc --target=openmp %t/rounding.c %report | FileCheck %t/rounding.c

//--- loops.c
double a[500][500], out[500], line[100], wide[900000], *scratch;

static double from_scratch(void) { return scratch[0]; }
static double from_line(void) { return line[0] + line[99]; }

static double deep(int i) {
    double local[400000];
    for (int k = 0; k < 400000; k++) local[k] = k;
    return local[i];
}

int main(int n, char **argv) {
    // CHECK: loops.c:[[@LINE+2]]: loop in main is parallel
    // CHECK-NEXT: [too-small]
    for (int i = 0; i < 100; i++) out[i] = i;

    // CHECK: needs its own `scratch`{{.*}} [not-private]
    scratch = __builtin_malloc(8);
    for (int i = 0; i < 50000 * n; i++) {
        scratch[0] = i;
        wide[i] = from_scratch();
    }

    // CHECK: local arrays of `deep`{{.*}} [large-frame]
    for (int i = 0; i < 500; i++) out[i] = deep(i);

    for (int i = 0; i < 500; i++) {
        for (int k = 0; k < 100; k++) line[k] = a[i][k];
        out[i] = from_line();
    }
    // CHECK: its own `line` for the sake of another loop{{.*}} [per-thread]
    for (int k = 0; k < 100; k++)
        for (int i = 0; i < 500; i++) line[k] = a[i][k];

    // CHECK: [no-pipeline]
    for (int i = 1; i < 500; i++)
        for (int j = 1; j < i; j++) a[i][j] = a[i - 1][j] + a[i][j - 1];

    // CHECK: rows of `wide` may overlap{{.*}} [untestable]
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) wide[i * n + (int)out[j]] = 0;
    return out[3] + line[3];
}

//--- rounding.c
#include <fenv.h>
double x[90000];

int main(void) {
    fesetround(FE_UPWARD);
    // CHECK: `fesetround` would not affect the threads{{.*}} [thread-state]
    for (int i = 0; i < 90000; i++) x[i] = i / 7.0;
}
