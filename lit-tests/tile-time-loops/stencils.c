// RUN: pcc %s --emit=source --communication=runtime | grep -v // | FileCheck %s
// RUN: pcc %s --emit=source | grep -v // | FileCheck %s --check-prefix=PLAIN

// PLAIN-NOT: pcc_clipped

double a[2000][2000], b[2000][2000];

// Each of 8 steps has two sweeps that reach one row.
// CHECK-LABEL: void jacobi(
// CHECK: if ({{.*}}steps >= 4 && {{.*}}pcc_in_slabs(1, {{.*}}, 180))
// CHECK: pcc_array(a,
// CHECK-NEXT: pcc_reads(8, pcc_clipped(16000, 1, -16, 1, 16,
// CHECK: pcc_writes(8, pcc_at(16000), pcc_clipped(16000, 1, -1, 1, -1,
// CHECK: pcc_slab_first = pcc_first();
// CHECK: } else {
// CHECK-NEXT: for (int t = 0; t < steps; t++)
void jacobi(int n, int steps) {
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                b[i][j] = a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1];
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                a[i][j] = b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1];
    }
}

// CHECK-LABEL: double refusals(
// CHECK-NOT: pcc_clipped
double refusals(int n, int steps) {
    // No halo is deep enough.
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                b[i][j] = a[n - 1 - i][j];
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                a[i][j] = b[i][j];
    }
    // Rows that are computed twice would count twice.
    double sum = 0;
    for (int t = 0; t < steps; t++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                sum += a[i][j] *= 0.5;
    return sum;
}

int main(int n, char **argv) {
    jacobi(n, n);
    return refusals(n, n) > 0;
}
