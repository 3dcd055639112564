// Independent lines whose own loops do not vectorize, with every kind of scratch.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DAMPING 0.25
typedef double real;

struct body {
    double x, y, pull;
};

double kept[200];

static void smooth(real *v, int n, real weight, real *last) {
    real factor[n];
    weight *= (real)n / (n + 1);
    factor[0] = 1;
    for (int k = 1; k < n; k++) {
        factor[k] = 1 / (2 + DAMPING * factor[k - 1]);
        v[k] += weight * factor[k] * v[k - 1];
    }
    *last = v[n - 1];
}

static void columns(int n, int m, double *a, double *work, double *ends) {
    for (int i = 0; i < m; i++) {
        double last;
        for (int k = 0; k < n; k++)
            work[k] = a[k * m + i];
        smooth(work, n, 0.5 + i % 3, &last);
        for (int k = 0; k < n; k++)
            a[k * m + i] = work[k];
        ends[i] = last;
    }
}

static void halve(int n, double *v) {
    for (int width = n / 2; width > 0; width /= 2)
        for (int k = 0; k + width < n; k += 2 * width) {
            double difference = v[k] - v[k + width];
            if (difference < 0)
                difference *= -0.5;
            v[k] += v[k + width];
            v[k + width] = difference;
        }
}

// The last row stays in `kept`, beyond which that array keeps what it had.
static double rows(int n, int m, double *a) {
    double first = -1;
    for (int i = 0; i < n; i++) {
        double row[128];
        for (int k = 0; k < m; k++)
            row[k] = a[i * m + k];
        halve(m, row);
        for (int k = 0; k < m; k++)
            kept[k] = row[k];
        first = kept[0];
        for (int k = 0; k < m; k++)
            a[i * m + k] = kept[k] / first;
    }
    return first;
}

static void pulls(struct body *b, int n) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++) {
            if (i == j)
                continue;
            double dx = b[j].x - b[i].x, dy = b[j].y - b[i].y;
            sum += dx / sqrt(dx * dx + dy * dy);
        }
        b[i].pull = sum;
    }
}

static double checksum(const double *v, int n) {
    double sum = 0;
    for (int k = 0; k < n; k++)
        sum = 0.999 * sum + v[k];
    return sum;
}

int main(void) {
    int n, m;
    while (scanf("%d %d", &n, &m) == 2) {
        double *a = malloc(sizeof(double) * n * m), *work = malloc(sizeof(double) * n);
        double *ends = malloc(sizeof(double) * m);
        struct body *b = malloc(sizeof *b * m);
        for (int k = 0; k < n * m; k++)
            a[k] = 1 + k * 7 % 13;
        for (int k = 0; k < 200; k++)
            kept[k] = k;
        columns(n, m, a, work, ends);
        printf("%.15e %.15e %.15e\n", checksum(a, n * m), checksum(work, n), checksum(ends, m));
        double first = rows(n, m, a);
        printf("%.15e %.15e %.15e\n", first, checksum(a, n * m), checksum(kept, 200));
        for (int k = 0; k < m; k++)
            b[k] = (struct body){k, a[k], 0};
        pulls(b, m);
        printf("%.15e %.15e\n", b[0].pull, b[m - 1].pull);
        free(a), free(work), free(ends), free(b);
    }
}
