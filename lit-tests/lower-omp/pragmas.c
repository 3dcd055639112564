// The source's pragmas neither come alive through a macro, nor part two loops that are collapsed.
// RUN: pcc --target=openmp --locality=never --emit=source %s | %code | FileCheck %s

#define PRAGMA(words) _Pragma(#words)
// CHECK: #define THREADS(words) PRAGMA(OMP words)
#define THREADS(words) PRAGMA(omp words)

double a[3][100000];

int main(void) {
    // CHECK:     collapse(2)
    // CHECK-NOT: unroll
    for (int i = 0; i < 3; i++)
#pragma GCC unroll 2
        for (int j = 0; j < 100000; j++)
            a[i][j] = j;
    // CHECK: PRAGMA(OMP parallel for)
    PRAGMA(omp parallel for)
    for (int j = 1; j < 100000; j++)
        a[0][j] += a[0][j - 1];
    return a[0][7] > 0;
}
