// A nest gets a copy for a small constant that reaches its bounds through variables and arguments.
// RUN: pcc %s --target=openmp --locality=never --emit=source | grep -v // | FileCheck %s

float in[2000][2000], out[2000][2000];

// CHECK-LABEL: void smooth(
// CHECK:       #pragma omp parallel for
// CHECK:       if (r == 2) {
// CHECK-NEXT:    for (int x = r; x < n - r; x++)
// CHECK:       } else {
// CHECK-NEXT:    for (int x = r; x < n - r; x++)
void smooth(int n, int r) {
    for (int y = r; y < n - r; y++)
        for (int x = r; x < n - r; x++)
            for (int d = -r; d <= r; d++) out[y][x] += in[y + d][x + d];
}

// CHECK-LABEL: void two_radii(
// CHECK:       #pragma omp parallel for
// CHECK-NOT:   else
void two_radii(int n, int r) {
    for (int y = r; y < n - r; y++)
        for (int x = r; x < n - r; x++)
            for (int d = -r; d <= r; d++) out[y][x] += in[y + d][x + d];
}

// CHECK-LABEL: void wide(
// CHECK:       #pragma omp parallel for
// CHECK-NOT:   else
void wide(int n, int r) {
    for (int y = r; y < n - r; y++)
        for (int x = r; x < n - r; x++)
            for (int d = -r; d <= r; d++) out[y][x] += in[y + d][x + d];
}

// CHECK-LABEL: int main(
int main(int n, char **words) {
    int radius = 2;
    smooth(1000 * n, radius);
    two_radii(1000 * n, radius);
    two_radii(1000 * n, 3);
    wide(1000 * n, 100);
    return out[n][n];
}
