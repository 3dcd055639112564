// RUN: pcc %s --pass-pipeline=analyze-dependences,share-loops,grow-regions,remove-barriers --emit=source \
// RUN:   | %code | FileCheck %s

double a[90001], b[90001], c[90001], m[100][90000];

// CHECK-LABEL: void own_elements(
// CHECK: schedule(static) nowait
// CHECK: schedule(static) nowait
// CHECK: schedule(static) nowait
void own_elements(void) {
    for (int i = 0; i < 90000; i++) a[i] = i;
    for (int i = 1; i < 90001; i++) b[i] = a[i - 1];
    for (int i = 0; i < 50000; i++) c[i] = 1.0 / i;
}

// CHECK-LABEL: void neighbours(
// CHECK: schedule(static){{$}}
// CHECK: nowait
void neighbours(void) {
    for (int i = 0; i < 90000; i++) a[i] = i;
    for (int i = 0; i < 90000; i++) b[i] = a[i + 1];
}

// CHECK-LABEL: void other_count(
// CHECK: schedule(static){{$}}
// CHECK: nowait
void other_count(void) {
    for (int i = 0; i < 90000; i++) a[i] = i;
    for (int i = 0; i < 89999; i++) b[i] = a[i];
}

// Loops that are dealt out in different ways meet across threads, however alike their subscripts are.
// CHECK-LABEL: void other_schedule(
// CHECK: schedule(static, 1){{$}}
// CHECK: nowait
void other_schedule(void) {
    for (int i = 0; i < 100; i++)
        for (int j = 0; j < 900 * i; j++) m[i][j] = 1;
    for (int i = 0; i < 100; i++)
        for (int j = 0; j < 90000; j++) m[i][j] *= 2;
}

// Each thread keeps to its own columns in every trip, unless the columns move.
// CHECK-LABEL: void strips(
// CHECK: schedule(static) nowait
// CHECK: #pragma omp barrier
// CHECK: schedule(static){{$}}
void strips(void) {
    for (int t = 1; t < 100; t++)
        for (int i = 0; i < 90000; i++) m[t][i] += m[t / 2][i];
    for (int t = 1; t < 100; t++)
        for (int i = 0; i < 80000; i++) a[i + t] *= a[i + t];
}

// Threads that have run on through the trips of a serial loop meet after it.
// CHECK-LABEL: void after_strips(
// CHECK: schedule(static) nowait
// CHECK: #pragma omp barrier
// CHECK: schedule(static) nowait
void after_strips(void) {
    for (int t = 1; t < 100; t++)
        for (int i = 0; i < 90000; i++) m[t][i] += m[t / 2][i];
    for (int i = 0; i < 90000; i++) a[i] = m[99][89999 - i];
}
