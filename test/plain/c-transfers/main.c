/* Transfers through pointers, in two units. */
#include "kernels.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

struct particle {
    double at[2], pull;
    int kind;
};

static void grids(int n)
{
    double *u = malloc(n * n * sizeof *u), *v = calloc(n * n, sizeof *v);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            u[i * n + j] = v[i * n + j] = 5 * i + j;
    for (int step = 0; step < 3; step++) {
        advance(n, u, v);
        double *swapped = u;
        u = v;
        v = swapped;
    }
    advance(n, u, u);
    printf("%.0f %.0f %.0f\n", checksum(n, u), u[n * n / 2], v[n * n - 2]);
    free(u);
    free(v);
}

/* The last row is shorter than the others. */
static void ragged(int n)
{
    int *a = malloc((10 * (n - 1) + 3) * sizeof *a), *b = malloc(n * sizeof *b);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 3; j++)
            a[10 * i + j] = i * 4 + j;
    for (int i = n - 1; i >= 0; i--) {
        b[i] = a[10 * i];
        if (i + 1 < n)
            for (int j = 0; j < 3; j++)
                b[i] += a[10 * (i + 1) + j] * (j + 1);
    }
    int hash = 1;
    for (int i = 0; i < n; i++)
        b[i] = hash = (31 * hash + b[i]) % 1009;
    for (int i = 0; i < n; i++)
        printf("%d %d\n", b[i], a[10 * i + 2]);
}

static void particles(int n)
{
    struct particle *all = calloc(n, sizeof *all);
    double peak = 100, values[12];
    long bins[3] = {1, 1, 1};
    for (struct particle *p = all; p < all + n; p++)
        p->kind = 2;
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < n; i++)
            all[i].at[0] += all[i].pull + i * all[i].kind;
        for (int i = 0; i < n; i++)
            all[i].pull = all[(i + 1) % n].at[0] - all[i * i % n].at[0];
    }
    for (int i = 0; i < n; i++)
        bins[i * i % 3] += (long)all[i].pull;
    for (size_t i = 0; i < 12; i++)
        values[i] = i == 5 ? NAN : 20.0 - i;
    for (int i = 0; i < 12; i++)
        peak = MAX(peak, values[i]);
    printf("%ld %ld %ld %.0f\n", bins[0], bins[1], bins[2], peak);
}

int main(int count, char **arguments)
{
    int n = count + 6;
    (void)arguments;
    grids(n);
    ragged(n);
    particles(n);
    return 0;
}
