/* Gauss-Seidel sweeps that also find their residual, on a plain array and through tables of rows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 120
#define M 700
static double grid[N][M];

static void relax(double *largest, double *total, long *changed)
{
    double most = 0, sum = 0;
    long count = 0;

    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < M - 1; j++) {
            double r = 0.25 * (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]) - grid[i][j];

            grid[i][j] += 1.5 * r;
            most = fmax(most, fabs(r));
            sum += r * r;
            count += r > 0.5;
        }
    *largest = most, *total = sum, *changed = count;
}

/* The place of the best score belongs to that score, so neither can be combined by itself. */
static void align(int **score, int locates)
{
    int best = 0, where = -1;

    for (int i = 1; i < N; i++)
        for (int j = 1; j < M; j++) {
            score[i][j] = (score[i - 1][j] + 3 * score[i][j - 1] + score[i][j] + i * j) % 1009;
            if (score[i][j] > best)
                best = score[i][j];
        }
    printf("best %d corner %d\n", best, score[N - 1][M - 1]);
    best = 0;
    for (int i = 1; i < N * locates; i++)
        for (int j = 1; j < M; j++) {
            score[i][j] = (score[i - 1][j - 1] + score[i][j - 1] + j) % 997;
            if (score[i][j] > best) {
                best = score[i][j];
                where = i * M + j;
            }
        }
    printf("best %d at %d\n", best, where);
}

int main(void)
{
    int *score[N], *cells = calloc(N * M, sizeof *cells);

    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++)
            grid[i][j] = (i * 7 + j * j) % 11;
    for (int sweep = 0; sweep < 3; sweep++) {
        double largest, total;
        long changed;

        relax(&largest, &total, &changed);
        printf("%.9e %.9e %ld\n", largest, total, changed);
    }
    for (int i = 0; i < N; i++)
        score[i] = cells + i * M;
    align(score, 1);
    /* Rows that overlap have dependences that no subscript shows. */
    for (int i = 0; i < N; i++)
        score[i] = cells + i * (M / 2);
    align(score, 0);
    return 0;
}
