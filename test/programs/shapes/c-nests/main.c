/* Nests that a process grid or a pipeline may cut into tiles, and nests that look like them but must stay whole. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 61, M = 203 };
static double a[N][M], b[N][M], row_sum[N];

static void show(const char *what, double (*x)[M])
{
    double sum = 0, most = -1e300;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++) {
            sum += x[i][j] * (1 + (3 * i + 5 * j) % 7);
            if (x[i][j] > most)
                most = x[i][j];
        }
    printf("%s %.12e %.12e\n", what, sum, most);
}

/* Called with one array for both, this is no longer parallel. */
static void blend(double (*to)[M], double (*from)[M])
{
    for (int i = 1; i < N; i++)
        for (int j = 0; j < M - 1; j++)
            to[i][j] = 0.5 * (to[i - 1][j] + from[i - 1][j + 1]);
}

static void smooth(double (*to)[M], double (*from)[M])
{
    for (unsigned i = 1; i < N - 1; i++)
        for (size_t j = M - 2; j > 0; j--)
            to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        double y = 0.1 * i;
        for (int j = 0; j != M; j++)
            a[i][j] = b[i][j] = y + (i * 7 + j * 13) % 17;
    }
    for (int step = 0; step < 3; step++) {
        smooth(b, a);
        smooth(a, b);
        smooth(a, a);
        for (int j = 0; j < M; j++)
            a[0][j] = a[1][M - 1 - j];
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < M - 1; j++)
                a[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
        show("wavefront", a);
        for (int i = 1; i < N; i++)
            for (int j = 0; j < M - 1; j++)
                a[i][j] = 0.5 * (a[i][j] + a[i - 1][j + 1]);
        show("backward dependence", a);
        for (int i = 1; i < N; i++) {
            double left = 1;
            for (int j = 0; j < M; j++)
                left = a[i][j] = 0.4 * (left + a[i - 1][j]) + 1;
        }
        show("carried scalar", a);
        blend(a, b);
        blend(a, a);
        show("aliases", a);
    }
    for (int i = 0; i < N; i++) {
        double first = a[i][0];
        for (int j = 0; j < M; j++)
            a[i][j] -= 0.5 * first;
    }
    show("read before the inner loop", a);
    double total = 0;
    for (int i = 0; i < N; i++) {
        total += i;
        for (int j = 0; j < M; j++)
            b[i][j] += a[i][j];
    }
    for (int i = 0; i < N; i++) {
        int k = 0;
        for (int j = 0; j < M; j++)
            b[i][j] += k++;
    }
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++)
            row_sum[i] += b[i][j];
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M / 2; j++)
            a[i][2 * j + 1] = b[i][M - 1 - j] + row_sum[i];
    for (int i = 0; i < N; i++)
        for (int j = i; j < M; j++)
            a[i][j] += total;
    show("the rest", a);
    return 0;
}
