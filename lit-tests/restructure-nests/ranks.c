// RUN: pcc %s --emit=source --communication=runtime | grep -v // | FileCheck %s

double a[1000][1000], b[1000][1000], q[1000][1000], r[1000][1000];

// CHECK-LABEL: void factor(
// CHECK: for (pcc_diagonal =
// CHECK: pcc_dealt();
// CHECK: pcc_writes(8, {{.*}}pcc_clipped(8000, 64,
// CHECK: pcc_clipped(8, -64,
void factor(int n) {
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
}

// The columns of tiles are independent, so they stay where they are computed.
// CHECK-LABEL: void solve(
// CHECK-NOT: pcc_dealt
// CHECK: pcc_clipped(8, 128, 0, 128, 127,
// CHECK: for (pcc_tile_column = pcc_first();
void solve(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < i; k++)
                b[i][j] -= a[i][k] * b[k][j];
}

// CHECK-LABEL: void orthogonalize(
// CHECK: pcc_dealt();
void orthogonalize(int n) {
    for (int k = 0; k < n; k++) {
        for (int i = 0; i < n; i++)
            q[i][k] = a[i][k] / 2;
        for (int j = k + 1; j < n; j++) {
            for (int i = 0; i < n; i++)
                r[k][j] += q[i][k] * a[i][j];
            for (int i = 0; i < n; i++)
                a[i][j] -= q[i][k] * r[k][j];
        }
    }
}

// Each step needs all of the one before.
// CHECK-LABEL: void refusal(
// CHECK-NOT: pcc_dealt
void refusal(int n) {
    for (int k = 0; k < n; k++) {
        for (int i = 0; i < n; i++)
            q[i][k] = a[i][n - 1];
        for (int j = k + 1; j < n; j++)
            for (int i = 0; i < n; i++)
                a[i][j] *= q[i][k];
    }
}

int main(int n, char **argv) {
    factor(n), solve(n), orthogonalize(n), refusal(n);
    return 0;
}
