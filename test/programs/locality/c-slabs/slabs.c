/* Time loops and factorizations whose tiles ranks divide, on each way to store a matrix. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double value(int i, int j) { return (i * 7 + j * 13) % 29 / 31.0 + (i == j ? 40 : 0); }

static void show(const char *name, int n, const double *a)
{
    double check = 0;
    for (int i = 0; i < n * n; i++)
        check = 0.9999 * check + a[i];
    printf("%s %d %.17g\n", name, n, check);
}

static void fill(int n, double *a)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] = value(i, j);
}

/* It reaches two rows up and one down. */
static void lopsided(int n, int steps, double *a, double *b)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 2; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                b[i * n + j] = 0.3 * (a[(i - 2) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1]);
        for (int i = 2; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                a[i * n + j] = b[i * n + j];
    }
}

static void driven(int n, int steps, double **e, double **h, const double *source, double **weight)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n; i++)
            for (int j = 0; j < n; j++)
                e[i][j] -= 0.01 * weight[i][j] * (h[i][j] - h[i - 1][j]) + source[t];
        for (int i = 0; i < n - 1; i++)
            for (int j = 0; j < n; j++)
                h[i][j] -= 0.5 * (e[i + 1][j] - e[i][j]);
    }
}

/* The first row depends on the last, so no halo is deep enough. */
static void periodic(int n, int steps, double a[n][n], double b[n][n])
{
    for (int t = 0; t < steps; t++) {
        for (int j = 0; j < n; j++)
            a[0][j] = a[n - 1][j];
        for (int i = 1; i < n; i++)
            for (int j = 0; j < n; j++)
                b[i][j] = 0.5 * (a[i - 1][j] + a[i][j]);
        for (int i = 1; i < n; i++)
            for (int j = 0; j < n; j++)
                a[i][j] = b[i][j];
    }
}

/* Nothing stands between its sweeps, and a rank starts on the next while its neighbours finish the last. */
static void relax(int n, int steps, double a[n][n])
{
    for (int t = 0; t < steps; t++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                a[i][j] = 0.2 * (a[i - 1][j + 1] + a[i][j - 1] + a[i][j] + a[i + 1][j - 1] + a[i + 1][j]);
}

static void orthogonalize(int n, double a[n][n], double q[n][n], double r[n][n])
{
    for (int k = 0; k < n; k++) {
        double norm = 0;
        for (int i = 0; i < n; i++)
            norm = fmax(norm, fabs(a[i][k]));
        r[k][k] = norm;
        for (int i = 0; i < n; i++)
            q[i][k] = a[i][k] / r[k][k];
        for (int j = k + 1; j < n; j++) {
            r[k][j] = 0;
            for (int i = 0; i < n; i++)
                r[k][j] += q[i][k] * a[i][j];
            for (int i = 0; i < n; i++)
                a[i][j] -= 0.9 * q[i][k] * r[k][j];
        }
    }
}

/* The last tiles reach beyond the matrix, towards a pointer that differs from rank to rank. */
static struct {
    double a[150][150];
    const char *name;
} held;

static void factor(int n)
{
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            held.a[i][k] /= held.a[k][k];
            for (int j = k + 1; j < n; j++)
                held.a[i][j] -= held.a[i][k] * held.a[k][j];
        }
}

static void eliminate(int n, double **a, double **b)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < i; k++)
                b[i][j] -= 0.01 * a[i][k] * b[k][j];
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
}

static double **rows_of(int n, double *a)
{
    double **rows = malloc(n * sizeof *rows);
    for (int i = 0; i < n; i++)
        rows[i] = a + i * n;
    return rows;
}

int main(void)
{
    int n, steps;
    while (scanf("%d %d", &n, &steps) == 2) {
        double *a = malloc(n * n * sizeof *a), *b = malloc(n * n * sizeof *b), *c = malloc(n * n * sizeof *c);
        fill(n, a), fill(n, b), fill(n, c);
        lopsided(n, steps, a, b);
        show("lopsided", n, a);
        lopsided(n, steps, b, b);
        show("aliased", n, b);
        driven(n, steps, rows_of(n, a), rows_of(n, b), c, rows_of(n, c));
        show("driven", n, a), show("driven", n, b);
        periodic(n, steps, (void *)a, (void *)b);
        show("periodic", n, a);
        relax(n, steps, (void *)a);
        show("relax", n, a);
        fill(n, a), fill(n, b);
        eliminate(n, rows_of(n, a), rows_of(n, b));
        show("rows", n, a), show("rows", n, b);
        eliminate(n, rows_of(n, c), rows_of(n, c));
        show("aliased", n, c);

        double *x = malloc(n * n * sizeof *x), *q = calloc(n * n, sizeof *q), *r = calloc(n * n, sizeof *r);
        for (int i = 0; i < n * n; i++)
            x[i] = value(i / n, i % n);
        orthogonalize(n, (void *)x, (void *)q, (void *)r);
        show("a", n, x), show("q", n, q), show("r", n, r);

        held.name = "factor";
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                held.a[i][j] = value(i, j);
        factor(n);
        show(held.name, 150, held.a[0]);
    }
    return 0;
}
