/* Elimination with pivoting by rows: the loops shrink, and many pivots are ties. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 150;
    double (*a)[n] = malloc(sizeof(double[n][n]));

    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i][j] = (double)((i * 37 + j * 101 + i * j % 89 + (i ^ j) * 7) % 211) - 105.5;
    for (int k = 0; k < n - 1; k++) {
        int p = k;
        double best = 0.0;
        for (int i = k; i < n; i++)
            if (fabs(a[i][k]) > best) {
                best = fabs(a[i][k]);
                p = i;
            }
        for (int j = 0; j < n; j++) {
            double t = a[k][j];
            a[k][j] = a[p][j];
            a[p][j] = t;
        }
        for (int i = k + 1; i < n; i++) {
            double f = a[i][k] / a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= f * a[k][j];
            a[i][k] = f;
        }
    }
    double s = 0.0;
    for (int i = 0; i < n; i++)
        s += log(fabs(a[i][i]));
    printf("%.10e\n", s);
    return 0;
}
