/* Heat flow in a square plate whose left edge is kept hot. An ordinary serial program. */
#include <stdio.h>

enum { N = 600, STEPS = 12000 };

static double u[N][N], v[N][N];

static void advance(double old[N][N], double new[N][N])
{
    const double alpha = 0.2;

    for (int j = 1; j < N - 1; j++)
        for (int i = 1; i < N - 1; i++)
            new[j][i] = old[j][i] + alpha * (old[j][i - 1] + old[j][i + 1] + old[j - 1][i] + old[j + 1][i]
                                             - 4 * old[j][i]);
}

int main(void)
{
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            u[j][i] = v[j][i] = i == 0 ? 100 : 0;

    for (int step = 1; step <= STEPS; step++) {
        advance(u, v);
        advance(v, u);
        if (step % 3000 == 0) {
            double total = 0;

            for (int j = 0; j < N; j++)
                for (int i = 0; i < N; i++)
                    total += u[j][i];
            printf("step%6d  mean temperature%12.8f\n", step, total / (N * N));
        }
    }
    return 0;
}
