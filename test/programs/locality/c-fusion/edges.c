/* Neighbouring sweeps that must not be fused as they stand. */
#include <stdio.h>

#define N 24

static const double table[N][N] = {{1, 2}, {3, 4}};
static double b[N][N], c[N][N];

static void twice(double (*from)[N], double (*to)[N], int clears) {
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) {
            to[j][i] = 2 * from[j][i];
            if (clears)
                from[j][i] = 0;
        }
}

/* Without trips in the second sweep, there need be no sum. */
static void add_up(int n, double *restrict u, double *restrict t, double *restrict sum) {
    for (int j = 0; j < n; j++)
        t[j] = 2 * u[j];
    for (int j = 1; j < n - 1; j++)
        *sum += t[j - 1] + t[j + 1];
}

void edges(int no) {
    double sum = 0;

    twice(table, b, no);
    twice(b, c, no);
    printf("%g\n", c[1][1]);
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            b[j][i] = c[j][i] + 1;
    enum{FACTOR=4};
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            c[j][i] = b[j][i] * FACTOR;
    add_up(N, c[1], b[1], &sum);
    add_up(2 + no, c[1], b[1], NULL);
    printf("%g\n", sum);
}
