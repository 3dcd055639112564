// These loops stay apart, even when fusion is forced.
// RUN: pcc %s --pass-pipeline='analyze-dependences,share-loops{parallelize=always},fuse-sweeps{locality=always}' \
// RUN:   --emit=mlir | FileCheck %s --implicit-check-not='fused ='
// CHECK-COUNT-14: omp.share

double a[5000], b[5000];
int order[5000], i;

void reverses(int n) {
    for (int i = 0; i < n; i++) a[i] = b[i];
    for (int i = 0; i < n; i++) b[i] = a[n - 1 - i];
}

void gathers(int n) {
    for (int i = 0; i < n; i++) a[i] = b[i];
    for (int i = 0; i < n; i++) b[i] = a[order[i]];
}

void reaches_far(int n) {
    for (int i = 0; i < n; i++) a[i] = b[i];
    for (int i = 0; i < n; i++) b[i] = a[i + 100];
}

void needs_the_sum(int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i];
    for (int i = 0; i < n; i++) a[i] /= sum;
}

void sets_a_boundary(int n) {
    for (int i = 1; i < n; i++) a[i] = b[i];
    a[0] = a[n - 1];
    for (int i = 1; i < n; i++) b[i] = a[i - 1];
}

void changes_its_bound(int n) {
    for (int i = 0; i < n; i++) a[i] = b[i];
    n /= 2;
    for (int i = 0; i < n; i++) b[i] = a[i];
}

void leaves_its_index(int n) {
    for (i = 0; i < n; i++) a[i] = b[i];
    for (i = 0; i < n; i++) b[i] = a[i];
}

int main(int n, char **words) {
    if (n)
        reverses(n);
    if (n)
        gathers(n);
    if (n)
        reaches_far(n);
    if (n)
        needs_the_sum(n);
    if (n)
        sets_a_boundary(n);
    if (n)
        changes_its_bound(n);
    if (n)
        leaves_its_index(n);
    return i + a[1] + b[1];
}
