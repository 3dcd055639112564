/* The usual MAX and MIN macros take a NaN and drop it at the next value, with all before it.
   Rows of a table, grown and freed, carry the data. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define N 600

int main(void)
{
    const int spoiled[] = {-1, 7, 299, 450, N - 1};

    for (int round = 0; round < 5; round++) {
        double *v = calloc(N, sizeof *v), top = 900.0, bottom = -900.0;

        for (int i = 0; i < N; i++) /* expect: parallel */
            v[i] += i == spoiled[round] ? NAN : (N - i) * (i % 3 - 1);
        if (round % 2 && !(v = realloc(v, 40 * N * sizeof *v)))
            return 1;
        for (int i = 0; i < N; i++) { /* expect: parallel */
            top = MAX(top, v[i]);
            bottom = MIN(bottom, v[i]);
        }
        printf("%.1f %.1f\n", top, bottom);
        free(v);
    }
    return 0;
}
