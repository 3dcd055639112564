// Figures 2 and 3 of Zhang, Zhao, Li and Dong, "Automatic Generation of OpenMP-Based Parallel Program on Shared
// Memory Architecture": a wavefront becomes a tiled pipeline. Locks take the place of the figure's flags.
// RUN: pcc --target=openmp --emit=source %s | %code | FileCheck %s

float a[100][100];

int main(void) {
    int i, j;
    // CHECK:      omp_init_lock(&pcc_locks[pcc_lock]);
    // CHECK:      #pragma omp parallel default(none) shared(
    // CHECK:      omp_set_lock(&pcc_locks[pcc_threads - 1 - omp_get_thread_num()]);
    // CHECK-NEXT: #pragma omp barrier
    // CHECK:      #pragma omp for private(j, i) schedule(static, 1) nowait
    // CHECK-NEXT: for (pcc_block = 0;
    // CHECK:        for (pcc_stage = 0;
    // CHECK:          for (i = pcc_block_first; i < pcc_block_limit; i++)
    // CHECK-NEXT:       for (j = pcc_stage_first; j < pcc_stage_limit; j++)
    // CHECK:              a[i][j] = a[i - 1][j] + a[i][j - 1];
    // CHECK:          omp_set_lock(&pcc_locks[pcc_threads + pcc_stage]);
    // CHECK-NEXT:     omp_unset_lock(&pcc_locks[pcc_threads + pcc_stage - 1]);
    // CHECK:      omp_destroy_lock(&pcc_locks[pcc_lock]);
    for (i = 1; i < 100; i++)
        for (j = 1; j < 100; j++)
            a[i][j] = a[i - 1][j] + a[i][j - 1];
    return a[99][99] > 0;
}
