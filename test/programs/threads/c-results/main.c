/* Values that leave a loop: reductions, last values, inductions and the index. */
#include <math.h>
#include <stdio.h>

#define N 50

static double x[N], rows[3][N];

static void add_row(double *sums, int row, int n) {
    for (int j = 0; j < n; j++) /* expect: parallel */
        sums[row] = sums[row] + rows[row][j];
}

static void add_columns(double *sums, int n) {
    for (int i = 0; i < 3; i++) /* expect: parallel */
        for (int j = 0; j < n; j++) sums[j] += rows[i][j];
}

int main(int argc, char **argv) {
    int n = N + 1 - argc, none = argc - 1, i, k = 3, where = -1, last = -1, all = 5, any = 0, counts[4] = {0};
    double zero = -0.0, least = 1e9, forgets = 0, drops = NAN, sums[N] = {0}, *p = x, packed[3 * N] = {0};

    for (i = 0; i < n; i++) /* expect: parallel */
        *p++ = i * 7 % 11;
    printf("pointer %d, index %d\n", (int)(p - x), i);
    for (i = n - 1; i != -1; i--) { /* expect: parallel */
        packed[k] = x[i];
        k += 2;
        rows[0][i] = rows[1][i] = rows[2][i] = i;
    }
    printf("induction %d %.1f, index %d\n", k, packed[9], i);

    for (i = 7; i < none; i++) { /* expect: parallel */
        zero += x[i];
        all = all && x[i] > 0;
        k += 2;
    }
    printf("no iterations: %.1f %d %d %d\n", zero, all, k, i);

    for (i = 0; i < n; i++) { /* expect: parallel */
        if (x[i] < least) {
            least = x[i];
            where = i;
        }
        if (x[i] == 3) last = i;
        any = any || x[i] > 9;
        drops = fmax(drops, x[i]);
        counts[(int)x[i] % 4]++;
    }
    printf("%.1f at %d, last %d, any %d, %.1f, counts %d %d\n", least, where, last, any, drops, counts[0], counts[3]);

    x[n - 4] = NAN;
    for (i = 0; i < n; i++) /* expect: parallel */
        forgets = forgets > x[i] ? forgets : x[i];
    printf("after a NaN %.1f\n", forgets);

    add_row(sums, 1, n);
    add_columns(sums, n);
    printf("sums %.1f %.1f\n", sums[1], sums[n - 1]);
    return 0;
}
