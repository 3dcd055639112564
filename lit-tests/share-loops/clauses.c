// The level that is shared, its schedule, its data and its tests.
// RUN: pcc %s --pass-pipeline=analyze-dependences,share-loops --emit=source | %code | FileCheck %s

double a[500][500], b[500][500], c[3][9000], x[90000];

// CHECK-LABEL: void outermost(
// CHECK:      parallel for default(none) shared(a, b) private(j, t) schedule(static){{$}}
// CHECK-NEXT: for (i = 0;
// CHECK-NOT:  pragma
void outermost(void) {
    int i, j;
    double t;
    for (i = 0; i < 500; i++)
        for (j = 0; j < 500; j++) {
            t = a[i][j];
            b[i][j] = t * t;
        }
}

// CHECK-LABEL: void few(
// CHECK: collapse(2)
void few(void) {
    for (int m = 0; m < 3; m++)
        for (int i = 0; i < 9000; i++) c[m][i] = m / (i + 1.0);
}

// CHECK-LABEL: void triangles(
// CHECK: schedule(static, 1)
// CHECK: schedule(static, 16)
void triangles(void) {
    for (int i = 0; i < 500; i++)
        for (int j = 0; j < i; j++) a[i][j] = 0;
    for (int i = 0; i < 500; i++)
        for (int j = 0; j < i; j++) b[j][i] = 0;
}

// CHECK-LABEL: void uneven(
// CHECK: schedule(dynamic)
void uneven(void) {
    for (int i = 0; i < 500; i++)
        for (int j = 0; j < 500; j++)
            while (a[i][j] > 1e-3) a[i][j] /= 2;
}

// CHECK-LABEL: int results(
// CHECK: firstprivate(last) lastprivate(last) linear(k:2) reduction(+:count)
int results(void) {
    int count = 0, k = 0;
    double last = 0;
    for (int i = 0; i < 40000; i++) {
        last = x[k];
        count += last > 0;
        k += 2;
    }
    return count + last;
}

// CHECK-LABEL: void downwards(
// CHECK: for (int i = 1; i <= 89999; i++)
void downwards(void) {
    for (int i = 89999; i > 0; i--) x[i] = i;
}

// CHECK-LABEL: void sizes(
// CHECK: if({{[0-9]+}}L * n * m > 160000 && m <= stride)
void sizes(int n, int m, int stride) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) x[i * stride + j] += 1;
}
