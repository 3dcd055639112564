/* Everyday ways with heap arrays: a helper that wraps indices round, memcpy and memset between
   steps, a histogram of unknown length, pair forces added at both ends, and a pivot search. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int wrap(int i, int n)
{
    return i < 0 ? i + n : i >= n ? i - n : i;
}

static int steps_to_one(long x)
{
    int steps = 0;
    for (; x > 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    return steps % 50;
}

static long checksum(const int *v, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += (long)(i % 37 + 1) * v[i];
    return sum;
}

int main(int argc, char **argv)
{
    int n = 30 + argc, m = 22 + argc;
    int *u = malloc(n * m * sizeof *u), *w = malloc(n * m * sizeof *w);
    int *bins = calloc(50, sizeof *bins), *force = malloc(n * sizeof *force);
    static int grid[40][9], saved[40][9];
    (void)argv;

    for (int k = 0; k < n * m; k++) /* expect: parallel */
        u[k] = k * k % 101;
    for (int t = 0; t < 3; t++) { /* expect: serial */
        for (int i = 0; i < n; i++) /* expect: parallel */
            for (int j = 0; j < m; j++)
                w[i * m + j] = (u[wrap(i - 1, n) * m + j] + 3 * u[i * m + wrap(j + 1, m)]) % 101;
        memcpy(u, w, sizeof *u * n * m);
    }

    for (int k = 0; k < n * m; k++) /* expect: parallel */
        bins[steps_to_one(u[k] + k)]++;

    memset(force, 0, n * sizeof *force);
    for (int i = 0; i < n; i++) /* expect: parallel */
        for (int j = i + 1; j < n; j++) {
            force[i] += u[i] - u[j];
            force[j] -= u[i] - u[j];
        }

    int pivot = 2;
    for (int i = 3; i < n; i++)
        if (u[i * m + 2] > u[pivot * m + 2])
            pivot = i;

    for (int i = 0; i < 40; i++) /* expect: parallel */
        for (int j = 0; j < 9; j++)
            grid[i][j] = u[i + j];
    memcpy(saved, grid, sizeof grid);

    printf("%ld %ld %ld %d %d\n", checksum(u, n * m), checksum(bins, 50), checksum(force, n), pivot, saved[33][4]);
    return 0;
}
