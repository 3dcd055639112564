// Figures 4 and 5 of Zhang, Zhao, Li and Dong: a sum into an array's element. Threads add their parts in their own
// order, and not in a critical section, so that each run gives the same bits.
// RUN: pcc --target=openmp --emit=source %s | %code | FileCheck %s
// RUN: pcc --target=openmp --fp-model=strict %s %report | FileCheck %s --check-prefix=STRICT

#define N 100000
double s[4], a[4][N];

int main(int i, char **argv) {
    int j;
    // CHECK:      #pragma omp parallel default(none) shared(a, s) private(pcc_my_s) firstprivate(i)
    // CHECK:      pcc_my_s = -0.0;
    // CHECK:      #pragma omp for schedule(static) nowait
    // CHECK:        pcc_my_s = pcc_my_s + a[i][j];
    // CHECK:      #pragma omp for ordered schedule(static, 1) nowait
    // CHECK:        #pragma omp ordered
    // CHECK:          s[i] = s[i] + pcc_my_s;
    // STRICT: [strict-reduction]
    for (j = 0; j < N; j++)
        s[i] = s[i] + a[i][j];
    return s[1] > 0;
}
