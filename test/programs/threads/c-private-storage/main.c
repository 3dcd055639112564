/* Scratch of every kind, of which each thread needs its own. */
#include <stdio.h>
#include <stdlib.h>

#define N 37
#define BIG 3000000

static double line[N], out[N], huge[BIG];
static long calls = 5;

static double smooth(int i) {
    static double kept[4];
    calls++;
    for (int k = 0; k < 4; k++) kept[k] = line[k] * i;
    return kept[0] - kept[3] + line[N - 1];
}

static void through_pointer(int n, int m, double *work) {
    for (int i = 0; i < n; i++) { /* expect: parallel */
        for (int j = 0; j < m; j++) work[j] = i + 0.5 * j;
        for (int j = 0; j < m; j++) out[i] += work[m - 1 - j] * j;
    }
}

static void variable_length(int n, int m) {
    double row[m], square[3][3];
    for (int i = 0; i < n; i++) { /* expect: parallel */
        for (int j = 0; j < m; j++) row[j] = i * j;
        for (int j = 0; j < 9; j++) square[j / 3][j % 3] = 0;
        for (int j = 0; j < m; j++) out[i] += row[j] + sizeof row;
    }
}

static void scale(double *v) {
    for (int i = 0; i < N; i++) v[i] *= 2;
}

static void show(const char *what) {
    double check = 0;
    for (int i = 0; i < N; i++) check += out[i] * (i + 1);
    printf("%s %.1f\n", what, check);
}

int main(int argc, char **argv) {
    int n = N + 1 - argc;
    double *work = calloc(N, sizeof *work);

    for (int i = 0; i < n; i++) { /* expect: parallel */
        for (int j = 0; j < N; j++) line[j] = i + j;
        out[i] = smooth(i);
    }
    show("named by a callee");
    for (int t = 0; t < 3; t++) scale(line);
    printf("left behind %.1f, %ld calls\n", line[N - 5], calls);

    for (int i = 0; i < 5; i++) { /* expect: parallel */
        for (int j = 0; j < BIG; j++) huge[j] = i + j % 7;
        out[i] += huge[BIG - 1 - i] + huge[i];
    }
    show("larger than a stack");

    through_pointer(n, n - 4, work);
    show("behind a pointer");
    printf("left behind %.1f %.1f\n", work[3], work[N - 1]);
    variable_length(n, n - 9);
    show("of variable length");
    free(work);
    return 0;
}
