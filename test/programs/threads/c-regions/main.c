/* One team for many loops, loops that must be reordered first, and OpenMP that must stay asleep. */
#include <math.h>
#include <stdio.h>

#define N 40

static double u[N], v[N], w[N], m[N][N];

static void relax(int n, double by) {
    const double half = by / 2;
    for (int i = 1; i < n - 1; i++) v[i] = half * (u[i - 1] + u[i + 1]);
    for (int i = 1; i < n - 1; i++) w[i] = v[i] + 1;
}

int main(int argc, char **argv) {
    int n = N + 1 - argc, t, i, j;
    double scale = 1, check = 0;

#pragma omp parallel
    puts("once");
#ifdef _OPENMP
    puts("never");
#endif
#pragma GCC ivdep
    for (i = 0; i < n; i++) u[i] = i % 5;
    for (t = 0; t < 6; t++) {
        relax(n, 0.9);
        scale = scale * 0.9 + w[t + 1] / 100;
        for (i = 1; i < n - 1; i++) u[i] = w[i] * scale;
        if (t % 2) printf("step %d %.6f\n", t, u[n / 2]);
    }
    for (t = 0; t < n; t++) m[0][t] = u[t];

    for (i = 1; i < n; i++) {
        u[i] = u[i - 1] / 2 + w[i];
        v[i] = sin(u[i - 1]);
    }
    for (j = 1; j < n; j++)
        for (i = 0; i < n; i++) m[i][j] += m[i][j / 2] / 2 + v[i];
    for (j = 1; j < n; j++)
        for (i = 0; i < n; i++) m[j][i] += m[j / 2][i] / 2;
    for (i = 0; i < n; i++)
        for (j = 0; j <= i; j++) check += m[i][j] * v[j];
    printf("%.8f %d %d\n", check, t, i);
    return 0;
}
