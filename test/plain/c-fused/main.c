/* Neighbouring sweeps, which run fused behind one deeper halo. */
#include <stdio.h>

#define N 23
static double u[N][8], flux[N][8], rate[N][8];

static double step(double (*state)[8], double (*source)[8], int n)
{
    double change = 0;
    for (int i = 0; i < n - 1; i++)
        for (int j = 0; j < 8; j++)
            flux[i][j] = source[i + 1][j] - source[i][j];
    for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < 8; j++)
            rate[i][j] += flux[i][j] - flux[i - 1][j];
    for (int i = 2; i < n - 2; i++)
        for (int j = 0; j < 8; j++) {
            state[i][j] += (rate[i - 1][j] + rate[i + 1][j]) / 8;
            change += rate[i][j] * i;
        }
    return change;
}

int main(void)
{
    static double v[N][8];
    for (int i = 0; i < N; i++)
        for (int j = 0; j < 8; j++)
            u[i][j] = v[i][j] = i * i * i % 13 + j;
    for (int round = 0; round < 3; round++) {
        printf("%f\n", step(u, v, N - 9 * round));
        printf("%f\n", step(v, u, N));
    }
    for (int i = 0; i < N; i++)
        printf("%f %f %f\n", u[i][3], flux[i][3], rate[i][3]);
    return 0;
}
