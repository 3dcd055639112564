/* The two zeros compare equal, so the order of the iterations decides which of them an extreme is. */
#include <math.h>
#include <stdio.h>

#define N 200

double v[N];

static void show(double extreme) { puts(signbit(extreme) ? "negative" : "positive"); }

static void extremes(int n, double start) {
    double most = start;
    for (int i = 0; i < n; i++) /* expect: parallel */
        if (v[i] > most)
            most = v[i];
    show(most);
    most = start;
    for (int i = n - 1; i >= 0; i--)
        if (v[i] > most)
            most = v[i];
    show(most);
    most = start;
    for (int i = 0; i < n; i++)
        if (v[i] >= most)
            most = v[i];
    show(most);
    most = start;
    for (int i = 0; i < n; i++)
        most = most >= v[i] ? most : v[i];
    show(most);
    most = start;
    for (int i = 0; i < n; i++)
        most = most > v[i] ? most : v[i];
    show(most);
    most = start;
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            if (v[i] * (j + 1) > most)
                most = v[i] * (j + 1);
    show(most);
}

static double greatest;

static void enter(double value) {
    if (value >= greatest)
        greatest = value;
}

/* The comparison is in a callee, is not the same in all updates, or is not reached in some blocks. */
static void irregular(int n, double start) {
    double most = greatest = start;
    for (int i = 0; i < n; i++)
        enter(v[i]);
    show(greatest);
    for (int i = 0; i < n; i++) {
        if (i < 50 && v[i] >= most)
            most = v[i];
        if (i >= 50 && v[i] > most)
            most = v[i];
    }
    show(most);
    most = -start;
    for (int i = 0; i < n; i++)
        if (i < 20)
            most = most < -v[i] ? most : -v[i];
    printf("%g\n", most);
}

/* Fusion would run the ends of each block last. */
static void after_sweep(int n) {
    static double scaled[N], sums[N];
    double most = -5;
    for (int i = 0; i < n; i++)
        scaled[i] = 2 * v[i];
    for (int i = 1; i < n - 1; i++) {
        sums[i] = scaled[i - 1] + scaled[i + 1];
        if (scaled[i] > most)
            most = scaled[i];
    }
    show(most);
    printf("%g\n", sums[9]);
}

int main(void) {
    for (int trial = 0; trial < 4; trial++) {
        double zero = trial % 2 ? -0.0 : 0.0;
        for (int i = 0; i < N; i++)
            v[i] = -2;
        v[7] = zero;
        v[30] = v[34] = v[110] = -zero;
        extremes(N, trial < 2 ? -5 : zero);
        v[30] = v[34] = -2;
        extremes(N, trial < 2 ? -5 : -zero);
        irregular(N, trial < 2 ? -5 : zero);
        v[7] = -2;
        v[99] = zero;
        after_sweep(N);
    }
    return 0;
}
