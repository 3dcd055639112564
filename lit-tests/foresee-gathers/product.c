// RUN: pcc %s --emit=source --communication=runtime --locality=never | grep -v // | FileCheck %s

double a[900][900], b[900][900], c[900][900], d[900][900];

// It runs twice.
// CHECK-LABEL: void fill(
// CHECK-NOT: pcc_will_gather
void fill(void) {
    for (int i = 0; i < 900; i++)
        for (int j = 0; j < 900; j++)
            d[i][j] = i * j;
}

// CHECK-LABEL: int main(
int main(void) {
    fill();
    fill();
    // Each rank reads only its own rows of this one.
    // CHECK-NOT: pcc_will_gather
    // CHECK: a[i][j] = i + j;
    for (int i = 0; i < 900; i++)
        for (int j = 0; j < 900; j++)
            a[i][j] = i + j;
    // CHECK: pcc_will_gather();
    // CHECK: b[i][j] = i - j;
    for (int i = 0; i < 900; i++)
        for (int j = 0; j < 900; j++)
            b[i][j] = i - j;
    // CHECK-NOT: pcc_will_gather
    for (int i = 0; i < 900; i++)
        for (int j = 0; j < 900; j++)
            for (int k = 0; k < 900; k++)
                c[i][j] += a[i][k] * (b[k][j] + d[k][j]);
    return c[5][7] > 0;
}
