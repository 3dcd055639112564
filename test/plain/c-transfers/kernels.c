#include "kernels.h"

void advance(int n, const double *old, double *new)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < n; j++)
            new[i * n + j] = (long)(old[(i - 1) * n + j] + 2 * old[(i + 1) * n + j]) % 1009;
}

double checksum(int n, const double *a)
{
    double total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            total += a[i * n + j] * (j + 3 * i);
    return total;
}
