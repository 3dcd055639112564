/* Two signals are each made by a recurrence and smoothed by a parallel loop, and a last parallel loop compares
 * them. Tasks alone leave that loop serial, and divided loops alone the recurrences. Input: samples, rounds. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double signal(int n, int rounds, double rate, double *raw, double *smooth)
{
    double x = 0.3, energy = 0.0;

    for (int i = 0; i < n; i++) { /* expect: serial */
        for (int k = 0; k < rounds; k++)
            x = 0.5 * x + sin(rate * x + 1e-3 * i);
        raw[i] = x;
    }
    for (int i = 1; i < n - 1; i++) { /* expect: parallel */
        smooth[i] = cbrt(raw[i - 1] + 2.0 * raw[i] + raw[i + 1] + 20.0);
        energy += smooth[i] * smooth[i];
    }
    return energy;
}

int main(void)
{
    int n, rounds;

    if (scanf("%d %d", &n, &rounds) != 2)
        return 1;
    double *raw_a = calloc(n, sizeof(double)), *a = calloc(n, sizeof(double));
    double *raw_b = calloc(n, sizeof(double)), *b = calloc(n, sizeof(double));

    const double energy_a = signal(n, rounds, 0.30, raw_a, a);
    const double energy_b = signal(n, rounds, 0.35, raw_b, b);

    double distance = 0.0;
    for (int i = 0; i < n; i++) /* expect: parallel */
        for (int k = 1; k <= 2 * rounds; k++)
            distance += fabs(sin(k * a[i] / energy_a) - cos(k * b[i] / energy_b));
    printf("%.10e %.10e %.10e %.10e\n", energy_a, energy_b, distance, raw_a[n / 2] + raw_b[n / 3]);
    return 0;
}
