// RUN: pcc %s --pass-pipeline='analyze-dependences,share-loops,fuse-sweeps' --emit=source | grep -v '^ *//' | FileCheck %s

double u[4000][500], t[4000][500], r[4000][500];

// The copy trails the stencil by a plane, and leaves out a plane at each end of a block.
// CHECK-LABEL: void copies_back(
// CHECK:      #pragma omp parallel
// CHECK:      for (pcc_block = 0; pcc_block <= omp_get_num_threads() - 1; pcc_block++)
// CHECK:      pcc_ring1_size = pcc_planes + 1;
// CHECK:      for (pcc_front =
// CHECK:      t[pcc_slot1_1][j] = u[i - 1][j] + u[i + 1][j];
// CHECK:      pcc_from = pcc_first2 > pcc_front - 1 ? pcc_first2 : pcc_front - 1;
// CHECK:      u[i][j] = t[pcc_slot1_1][j];
// CHECK:      #pragma omp for
// CHECK:      for (pcc_side = 1; pcc_side <= 2; pcc_side++)
// CHECK:      u[i][j] = t[i][j];
void copies_back(int n) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < 500; j++)
            t[i][j] = u[i - 1][j] + u[i + 1][j];
    for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < 500; j++)
            u[i][j] = t[i][j];
}

// The sum starts before both loops. Nothing is peeled, and `r` is read later, so it keeps its planes.
// CHECK-LABEL: double sums(
// CHECK:      double total = 0;
// CHECK:      for (pcc_front =
// CHECK:      r[i][j] = 2 * u[i][j];
// CHECK:      pcc_my_total += r[i][j];
// CHECK-NOT:  pcc_block
// CHECK:      return total;
double sums(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 500; j++)
            r[i][j] = 2 * u[i][j];
    double total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 500; j++)
            total += r[i][j];
    return total;
}

// CHECK-LABEL: void may_overlap(
// CHECK:      if ({{.*}}(long)x
// CHECK:      for (pcc_front =
// CHECK:      } else {
// CHECK:      for (int i = 1; i < n; i++)
void may_overlap(int n, double *x, double *y) {
    for (int i = 1; i < n; i++)
        y[i] = x[i - 1] + x[i];
    for (int i = 1; i < n; i++)
        x[i] = y[i];
}

int main(int count, char **words) {
    copies_back(1000 * count);
    may_overlap(100000 * count, &u[0][0], &u[count][0]);
    return sums(1000 * count) > r[1][1];
}
