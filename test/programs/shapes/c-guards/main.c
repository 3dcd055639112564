/* Conditions that hold after a jump, conditions that a jump gets around, and the diagonal of a flat matrix. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 70

static double grid[N][N], line[N * N];

static void relax(int colour) {
    for (int i = 1; i < N - 1; i++) /* expect: parallel */
        for (int j = 1; j < N - 1; j++) {
            if ((i + j) % 2 != colour) continue;
            grid[i][j] = (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]) / 4;
        }
}

static void blur(void) {
    for (int i = 0; i < N; i++) /* expect: parallel */
        for (int j = 0; j < N; j++)
            for (int row = i - 2; row <= i + 2; row++) {
                if (row < 0 || row >= N) continue;
                line[i * N + j] += grid[row][j];
            }
}

static double entered_sideways(int at, int jumps) {
    double value = 0;
    if (jumps) goto inside;
    if (at < 10) {
    inside:
        value = line[at];
    }
    return value;
}

static double past_the_guard(int at, int jumps) {
    if (jumps) goto inside;
    if (at >= 10) return 0;
    {
    inside:
        return line[at];
    }
}

static void cholesky(int n, double *a) {
    for (int k = 0; k < n; k++) {
        a[k * n + k] = sqrt(a[k * n + k]);
        for (int i = k + 1; i < n; i++) a[i * n + k] /= a[k * n + k];
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j <= i; j++) a[i * n + j] -= a[i * n + k] * a[j * n + k];
    }
}

int main(int count, char **words) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) grid[i][j] = (i * 7 + j * 3) % 11;
    for (int sweep = 0; sweep < 6; sweep++) relax(sweep % 2);
    blur();
    printf("%.6f\n", entered_sideways(N * N - 5, count));
    blur();
    printf("%.6f\n", past_the_guard(N * N - 9, count));

    int n = 149 + count;
    double *a = malloc(sizeof *a * n * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[i * n + j] = (i == j ? n : 0) + 1.0 / (1 + abs(i - j));
    cholesky(n, a);
    for (int i = 0; i < n; i += 7) printf("%.9f %.9f\n", a[i * n + i], a[i * n + i / 2]);
    free(a);
}
