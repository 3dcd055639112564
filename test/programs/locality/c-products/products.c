/* Products, triangular products and factorizations, at sizes around the edges of tiles. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 210
#define LARGER(x, y) ((x) >= (y) ? (x) : (y))

static double a[N][N], b[N][N], c[N][N];
static int score[N][N];

static void fill(void)
{
    unsigned state = 1;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            state = state * 1103515245u + 12345u;
            a[i][j] = (state >> 20) / 40961.0;
            b[i][j] = (state >> 8 & 1023) / 1021.0;
            c[i][j] = (state >> 12 & 255) / 257.0 + (i == j) * N;
            score[i][j] = (state >> 16 & 7) * (j - i < 3);
        }
}

static void show(const char *name, int n)
{
    double check = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            check = 0.9999 * check + c[i][j] + b[i][j] + score[i][j];
    printf("%s %d %.17g\n", name, n, check);
    fill();
}

static void scalar_sum(int n, int m)
{
    for (int i = 0; i < n; i++)
        for (int j = 1; j < m; j++) {
            double sum = 0;
            for (int k = 2; k < n; k++)
                sum += 1.5 * a[k][i] * b[j][k];
            c[i][j] = 0.5 * c[i][j] + sum;
        }
}

static void flat(size_t n, size_t row, const double *x, const double *y, double *z)
{
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j < n; j++)
                z[i * row + j] += x[i * N + k] * y[k * N + j];
}

static void squares(int n, double x[][N], double y[][N], double z[][N])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                z[i][j] -= 0.001 * x[i][k] * y[k][j];
}

static double **rows_of(double grid[][N], int share)
{
    double **rows = malloc(N * sizeof *rows);
    for (int i = 0; i < N; i++)
        rows[i] = grid[i / share];
    return rows;
}

static void through_rows(int n, double **x, double **y, double **z)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                z[i][j] = 0.5 * z[i][j] + x[i][k] * y[k][j];
}

static void in_place_triangle(int n)
{
    for (int i = n - 1; i >= 0; i--)
        for (int j = 0; j < n; j++) {
            b[i][j] *= a[i][i];
            for (int k = i - 1; k >= 0; k--)
                b[i][j] += a[i][k] * b[k][j];
        }
}

static void eliminate(int n)
{
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            c[i][k] /= c[k][k];
            for (int j = k + 1; j < n; j++)
                c[i][j] -= c[i][k] * c[k][j];
        }
}

static void take_root(int n)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double rest = c[i][j];
            for (int k = 0; k < j; k++)
                rest -= c[i][k] * c[j][k];
            c[i][j] = i == j ? sqrt(rest) : rest / c[j][j];
        }
}

static void best_splits(int n)
{
    for (int i = n - 2; i >= 0; i--)
        for (int j = i + 1; j < n; j++) {
            score[i][j] = LARGER(score[i][j], score[i + 1][j - 1] + (i + j) % 3);
            for (int k = i; k < j; k++)
                score[i][j] = LARGER(score[i][j], score[i][k] + score[k + 1][j]);
        }
}

int main(void)
{
    double **x = rows_of(a, 1), **y = rows_of(b, 1), **z = rows_of(c, 1), **twice = rows_of(c, 2);
    fill();
    for (int n; scanf("%d", &n) == 1;) {
        scalar_sum(n, N - n), show("scalar sum", n);
        flat(n, N, a[0], b[0], c[0]), show("flat", n);
        flat(n, 7, a[0], b[0], c[0]), show("rows that overlap", n);
        squares(n, a, b, c), show("apart", n);
        squares(n, c, b, c), show("aliased", n);
        through_rows(n, x, y, z), show("row pointers", n);
        through_rows(n, x, y, twice), show("shared rows", n);
        in_place_triangle(n), show("triangle", n);
        eliminate(n), show("elimination", n);
        take_root(n), show("root", n);
        best_splits(n), show("splits", n);
    }
    return 0;
}
