// These nests stay as they are, even when restructuring is forced.
// RUN: pcc %s --pass-pipeline='analyze-dependences,restructure-nests{locality=always}' --emit=mlir | FileCheck %s
// CHECK-NOT: restructured =

#include <stdio.h>

double a[500][500], b[500][500];
int order[500];

void reads_its_own_sums(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                a[i][j] += a[k][i] * a[j][k];
}

void carries_a_scalar(int n) {
    double last = 0;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            a[i][j] = last = 0.5 * last + a[i][j];
}

void looks_far_ahead(int n) {
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++)
            a[i][j] = a[i][j - 1] + a[i - 1][n - 1];
}

void scatters(int n) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            a[order[i]][order[j]] = i;
}

int leaves_its_index(int n) {
    int i = 0, j;
    for (j = 1; j < n; j++)
        for (i = 0; i < n; i++)
            a[i][j] = a[i][j - 1];
    return i;
}

void prints(int n) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            printf("%f\n", a[i][j]);
}

void is_kept_in_order(int n) {
#pragma pcc serial
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            a[i][j] = b[i][j];
}

int main(int n, char **words) {
    reads_its_own_sums(n), carries_a_scalar(n), looks_far_ahead(n), scatters(n), prints(n), is_kept_in_order(n);
    return leaves_its_index(n);
}
