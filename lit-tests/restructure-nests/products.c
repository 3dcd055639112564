// Products get packed operands and a kernel. What ties their tiles together decides how threads take them.
// RUN: pcc %s --pass-pipeline='analyze-dependences,restructure-nests{for=threads}' --emit=source \
// RUN:   | grep -v // | FileCheck %s

double a[500][500], b[500][500], c[500][500];

// CHECK-LABEL: void full(
// CHECK:      if ((long)n >= 32) {
// CHECK:      #pragma omp parallel for {{.*}}collapse(2)
// CHECK:      pcc_sum[{{.*}}] = 0;
// CHECK:      b[pcc_c{{.}}][pcc_c{{.}}];
// CHECK:      a[pcc_c{{.}}][pcc_c{{.}}];
// CHECK:      pcc_sums[5][pcc_j] += pcc_row_panel[5][pcc_k + 3] *
// CHECK:      } else {
// CHECK-NEXT: for (int i = 0; i < n; i++)
void full(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += 2*a[i][k] * b[j][k];
            c[i][j] = sum;
        }
}

// CHECK-LABEL: void factorization(
// CHECK:      for (pcc_diagonal =
// CHECK:      #pragma omp parallel for
// CHECK:      pcc_sums[0][pcc_j] -=
// CHECK:      /= a[
void factorization(int n) {
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
}

// CHECK-LABEL: void perhaps_aliased(
// CHECK:      if ((long)n >= 32 && ((long)x + (4008L * n - 4000) <= (long)z ||
// CHECK:      pcc_sums
void perhaps_aliased(int n, double x[][500], double z[][500]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                z[i][j] += x[i][k] * b[k][j];
}

// CHECK-LABEL: void flat(
// CHECK:      if ({{.*}}(long)row >= (long)n
// CHECK:      pcc_sums
void flat(int n, int row, double *z) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                z[i * row + j] += a[i][k] * b[k][j];
}

// The diagonal strides by one more than a row.
// CHECK-LABEL: void flat_factorization(
// CHECK:      for (pcc_diagonal =
void flat_factorization(int n, double *z) {
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            z[i * n + k] /= z[k * n + k];
            for (int j = k + 1; j < n; j++)
                z[i * n + j] -= z[i * n + k] * z[k * n + j];
        }
}

// CHECK-LABEL: void constant_rows(
// CHECK:      for (pcc_diagonal =
void constant_rows(int n, double *z) {
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            z[i * 500 + k] /= z[k * 500 + k];
            for (int j = k + 1; j < n; j++)
                z[i * 500 + j] -= z[i * 500 + k] * z[k * 500 + j];
        }
}

// CHECK-LABEL: int main(
int main(int n, char **words) {
    full(n), factorization(n), perhaps_aliased(n, a, c), perhaps_aliased(n, c, c), flat(n, 2 * n, c[0]);
    flat_factorization(n, c[0]), constant_rows(n, c[0]);
}
