// A time loop over small sweeps has a copy without barriers. Sweeps that vectorize need more work to be shared.
// RUN: pcc %s --target=openmp --emit=source | grep -v // | FileCheck %s
#include <stdio.h>

double a[1000000], b[1000000];

int main(void) {
    int n;
    scanf("%d", &n);
    // CHECK:      if ({{[0-9]+}}L * n > 160000) {
    // CHECK-NEXT:   #pragma omp parallel
    // CHECK:        for (int t = 0; t < 100; t++) {
    // CHECK:        for (int t = 0; t < 100; t++) {
    // CHECK-NEXT:     for (int i = 1; i < n; i++)
    for (int t = 0; t < 100; t++) {
        for (int i = 1; i < n; i++)
            b[i] = a[i - 1] + a[i + 1];
        for (int i = 1; i < n; i++)
            a[i] = b[i - 1] + b[i + 1];
    }
    printf("%f\n", a[1]);
    // A loop that cannot be copied is written once.
    // CHECK:     #pragma omp parallel
    // CHECK-NOT: else
    for (int t = 0; t < 100; t++) {
        for (int i = 1; i < n; i++)
            b[i] = 1 / (a[i] + t);
        if (t == 50)
            switch (n) {
            case 7:
                puts("seven");
            }
    }
    printf("%f\n", b[1]);
}
