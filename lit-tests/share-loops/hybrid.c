// Threads share each rank's block, and only the first one calls the runtime.
// RUN: pcc --target=hybrid --emit=source %s | %code | FileCheck %s

double a[900000];

int main(void) {
    // CHECK:      = pcc_first();
    // CHECK-NEXT: #pragma omp parallel default(none) shared(a)
    // CHECK:      #pragma omp for
    // CHECK-NEXT: for (int i = pcc_edge1; i < pcc_limit; i++)
    // CHECK:      pcc_end();
    for (int i = 0; i < 900000; i++) a[i] = i / 3.0;
    // CHECK:      pcc_edge2 = pcc_first();
    // CHECK:      for (double *p = a + pcc_edge2;
    for (double *p = a; p < a + 900000; p++) *p += 1 / *p;
    return a[7] > 9;
}
