// RUN: pcc %s --pass-pipeline=analyze-dependences,enable-sharing,share-loops --emit=source | %code | FileCheck %s

#include <math.h>
double s[90000], b[90001], m[500][500];

// CHECK-LABEL: void distributed(
// CHECK:      for (int i = 1;
// CHECK-NEXT:   s[i] = s[i - 1] + 1;
// CHECK-NEXT: }
// CHECK-NEXT: #pragma omp parallel for
// CHECK-NEXT: for (int i = 1;
// CHECK-NEXT:   b[i] = sin(s[i - 1]);
void distributed(void) {
    for (int i = 1; i < 90000; i++) {
        s[i] = s[i - 1] + 1;
        b[i] = sin(s[i - 1]);
    }
}

// CHECK-LABEL: void interchanged(
// CHECK-NEXT: #pragma omp parallel for
// CHECK-NEXT: for (int i = 0;
// CHECK-NEXT:   for (int j = 1;
void interchanged(void) {
    for (int j = 1; j < 500; j++)
        for (int i = 0; i < 500; i++) m[i][j] += m[i][j / 2];
}

// A value passes backwards between the statements, or in a scalar, or from one row to another.
// CHECK-LABEL: void tied(
// CHECK-COUNT-2: for (int i = 1;
// CHECK-NOT:     for (int i = 1;
// CHECK:         for (int j = 1;
// CHECK-NEXT:      for (int i = 0;
void tied(void) {
    double t;
    for (int i = 1; i < 90000; i++) {
        s[i] = s[i - 1] + b[i - 1];
        b[i] = sin(s[i]);
    }
    for (int i = 1; i < 90000; i++) {
        t = s[i] += s[i - 1];
        b[i] = sin(t);
    }
    for (int j = 1; j < 500; j++)
        for (int i = 0; i < 499; i++) m[i][j] += m[i + 1][j / 2];
}
