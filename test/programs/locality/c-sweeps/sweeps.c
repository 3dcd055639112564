/* Column walks, recurrences, wavefronts, pivots and stencils, at sizes around the edges of strips. */
#include <math.h>
#include <stdio.h>

#define N 300

static double u[N][N], v[N][N], line[N];

static void fill(void)
{
    unsigned state = 7;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            state = state * 1103515245u + 12345u;
            u[i][j] = (state >> 20) / 4099.0;
            v[i][j] = line[j] = (state >> 8 & 1023) / 1021.0;
        }
}

static void show(const char *name, int n)
{
    double check = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            check = 0.9999 * check + u[i][j] + 3 * v[i][j] + line[j];
    printf("%s %d %.17g\n", name, n, check);
    fill();
}

static void normalize_columns(int n)
{
    for (int j = 0; j < n; j++) {
        double sum = 1;
        for (int i = 0; i < n; i++)
            sum += u[i][j];
        for (int i = j; i < n; i++)
            u[i][j] /= sum;
        line[j] = sum;
    }
}

static void filter_rows(int n)
{
    double last, before;
    for (int i = 0; i < n; i++) {
        last = before = 0;
        for (int j = n - 1; j >= 0; j--) {
            v[i][j] = u[i][j] + 0.5 * last - 0.25 * before;
            before = last;
            if (v[i][j] > 0.3)
                last = v[i][j];
        }
    }
}

static void carry_between_columns(int n)
{
    double carried = 0;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            u[i][j] = carried = 0.5 * carried + u[i][j];
}

static void relax(int n)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            double around = u[i - 1][j + 1] + u[i][j - 1] + u[i + 1][j - 1];
            u[i][j] = 0.25 * (u[i][j] + around);
        }
}

static void shortest_paths(int n)
{
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                u[i][j] = u[i][j] < u[i][k] + u[k][j] - 1e-4 ? u[i][j] : u[i][k] + u[k][j] - 1e-4;
}

static void diffuse(int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int j = 0; j < n; j++)
            u[0][j] = 0.01 * t;
        for (int i = 2; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                v[i][j] = 0.25 * (u[i - 2][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                u[i][j] = v[i][j];
    }
}

static void substitute(int n)
{
    for (int i = 0; i < n; i++) {
        double peak = 0.5;
        for (int j = 0; j < i; j++) {
            line[i] -= 0.001 * u[i][j] * line[j];
            if (fabs(v[i][j]) > peak)
                peak = fabs(v[i][j]);
        }
        line[i] /= peak;
    }
}

static void attract(int n)
{
    for (int i = 0; i < N; i += 7) {
        double pull = 0;
        for (int j = 3; j < n; j++) {
            if (j == i)
                continue;
            double gap = u[j][0] - u[i][1];
            pull += v[j][0] / sqrt(gap * gap + 0.1);
        }
        line[i] = pull;
    }
}

int main(void)
{
    fill();
    for (int n; scanf("%d", &n) == 1;) {
        normalize_columns(n), show("columns", n);
        filter_rows(n), show("rows", n);
        carry_between_columns(n), show("carried", n);
        relax(n), show("wavefront", n);
        shortest_paths(n / 3), show("paths", n);
        diffuse(n, 19), show("stencil", n);
        substitute(n), show("substitution", n);
        attract(n), show("pairs", n);
    }
    return 0;
}
