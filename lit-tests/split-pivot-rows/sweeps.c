// RUN: pcc %s --pass-pipeline=analyze-dependences,split-pivot-rows --emit=source | grep -v // | FileCheck %s
// RUN: pcc %s --emit=source --communication=runtime | grep -v // | FileCheck %s --check-prefix=RANKS

int d[900][900];

// CHECK-LABEL: void paths(
// CHECK: for (int i = 0; i < (n < k ? n : k); i++)
// CHECK: for (int i = 0 > k ? 0 : k; i < (n < k + 1 ? n : k + 1); i++)
// CHECK: for (int i = 0 > k + 1 ? 0 : k + 1; i < n; i++)
// RANKS-LABEL: void paths(
// RANKS-COUNT-2: pcc_divide();
// RANKS: int refusals(
void paths(int n) {
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                d[i][j] = d[i][j] < d[i][k] + d[k][j] ? d[i][j] : d[i][k] + d[k][j];
}

// CHECK-LABEL: int refusals(
// CHECK-NOT: ?
int refusals(int n, int k) {
    // The other rows depend on one another.
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++)
            d[i][j] = d[k][j] + d[i - 1][n - j];
    // The index is read afterwards.
    int i;
    for (i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            d[i][j] += d[k][j];
    return i;
}

int main(int n, char **words) {
    paths(n);
    return refusals(n, d[1][2]) + d[2][1];
}
