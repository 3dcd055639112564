/* Loops that are parallel for some arguments and not for others, and wavefronts. */
#include <stdio.h>
#include <stdlib.h>

#define N 24

static double flat[N * N + 8], grid[N][N];
static int verbose;

static void shift(double *to, const double *from, int n) {
    for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}

static void rows_of(double *a, int rows, int columns, int stride) {
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) a[i * stride + j] = a[i * stride + j] / 2 + i;
}

static void tables(double ***a, double **b, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 2; j++)
            for (int k = 0; k < 4; k++) a[i][j][k] = a[i][j][k] / 2 + b[i][k] + i;
}

static void wave(double (*a)[N], double (*b)[N], int n) {
    for (int i = 1; i < n; i++)
        for (int j = 1; j < N - 1; j++) a[i][j] = (a[i - 1][j + 1] + a[i][j - 1] + b[i][j + 1]) / 4;
}

static void show(const char *what, const double *a) {
    double check = 0;
    for (int i = 0; i < N * N; i++) check += a[i] * (i % 13 + 1);
    printf("%s %.6f\n", what, check);
}

int main(int argc, char **argv) {
    double *cells[2 * N], **planes[N], *others[N], twice;

    shift(flat + N, flat, N);
    shift(flat, flat, N * N);
    shift(flat + 1, flat, N * N);
    show("shifted", flat);
    rows_of(flat, N, N, N);
    rows_of(flat, N, N, N - 5);
    rows_of(flat, N, N, 0);
    show("rows", flat);

    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 2 * N; i++) cells[i] = flat + 4 * (round == 1 ? i % 7 : i * 5 % (2 * N));
        for (int i = 0; i < N; i++) {
            planes[i] = cells + 2 * i;
            others[i] = round == 2 ? cells[(2 * i + 5) % N] + 1 : grid[i];
        }
        tables(planes, others, N);
        show("tables", flat);
    }

    wave(grid, (double(*)[N])flat, N);
    wave(grid + 1, grid, N - 1);
    for (size_t i = N - 1; i > 0; i--)
        for (size_t j = N - 1; j > 0; j--) grid[i - 1][j - 1] += (grid[i][j - 1] + grid[i - 1][j]) / 4;
    show("waves", grid[0]);

    for (verbose = 0; verbose < 2; verbose++)
        for (int i = 0; i < 4; i++) {
            twice = 2 * flat[i];
            if (verbose) printf("%d: %.3f\n", i, twice);
            flat[i] = twice + 1;
        }
    return 0;
}
