// RUN: pcc %s --pass-pipeline=analyze-dependences,share-loops,vectorize-loops --emit=source | %code | FileCheck %s
// RUN: pcc %s --pass-pipeline='analyze-dependences,share-loops,vectorize-loops{fp-model=strict}' --emit=source \
// RUN:   | %code | not grep simd

double a[500][500], x[500], y[500];
int at[500];

// CHECK-LABEL: void product(
// CHECK:      #pragma omp simd reduction(+:s)
// CHECK-NEXT: for (int j = 0;
void product(void) {
    for (int i = 0; i < 500; i++) {
        double s = 0;
        for (int j = 0; j < 500; j++) s += a[i][j] * x[j];
        y[i] = s;
    }
}

// Strides and gathers cost more than the lanes gain, and a compiler needs no help with plain arrays.
// CHECK-LABEL: void left_alone(
// CHECK-NOT: simd
void left_alone(void) {
    for (int i = 0; i < 500; i++) {
        double s = 0;
        for (int j = 0; j < 500; j++) s += a[j][i];
        for (int j = 0; j < 500; j++) s += x[at[j]];
        y[i] = s;
    }
    for (int i = 0; i < 500; i++)
        for (int j = 0; j < 500; j++) a[i][j] = x[j];
}
