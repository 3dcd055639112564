/* Loops at the edges of what OpenMP takes: odd headers, no trips, and stand-ins for its library. */
#include <stdio.h>
#include <string.h>

#ifdef _OPENMP
#include <omp.h>
#else
typedef int omp_lock_t;
#define omp_get_max_threads() 1
static int omp_get_thread_num(void) { return 0; }
static int omp_get_num_threads(void) { return 1; }
#endif

#define N 200
#define EACH(i, from, to) for ((i) = (from); (i) < (to); ++(i))

typedef enum { WATER, OIL, GAS, PHASES } Phase;

double a[N], grid[N][N];
int position;

static void show(const char *name) {
    double hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 0.99 + a[i] + grid[i][N - 1 - i];
    printf("%s %.12g\n", name, hash);
}

static void headers(int n, long wide) {
    int i;
    EACH(i, 1, n) a[i] += 1; /* expect: parallel */
    printf("%d\n", i);
    for (i = 0; (i < n); (i++))
        a[i] *= 0.5;
    for (i = 0; (long)i < wide; i = 2 + i)
        a[i] += i;
    for (unsigned k = 0; k < wide - 5; k++)
        a[k] += 2;
    for (unsigned k = 0; k <= wide - 1; k++)
        a[k] += 3;
    for (int k = 0; k < wide - 4294967296; k++)
        a[k] += 4;
    for (Phase phase = WATER; phase < PHASES; phase++) /* expect: parallel */
        for (int k = 0; k < n; k++)
            grid[phase][k] += phase;
    for (position = 0; position < n; position++)
        a[position] += position;
    printf("%d\n", position);
    long sum = 0;
    for (int k = 0; k < n * 10000000; k += 200000000)
        sum += k;
    printf("%ld\n", sum);
}

/* Without trips, neither pointer is followed. */
static void reverse_rows(int rows, double *scratch, double *count) {
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < N; j++)
            scratch[j] = grid[i][j];
        for (int j = 0; j < N; j++)
            grid[i][j] = scratch[N - 1 - j];
    }
    for (int i = 0; i < rows; i++)
        *count += a[i] > 50;
}

static void whole_array(void) {
    double line[10000];
    for (int i = 0; i < N; i++) {
        memset(&line, 0, sizeof line);
        line[9] = i;
        a[i] += (&line)[0][9];
    }
}

/* The threads keep to their columns, and then read each other's. */
static void strips(void) {
    for (int t = 1; t < N; t++)
        for (int i = 0; i < N; i++)
            grid[t][i] += grid[t / 2][i] * 0.5 + i;
    for (int i = 0; i < N; i++)
        a[i] = grid[N - 1][N - 1 - i];
}

static void wavefront(void) {
    for (int i = 1; i < N; i++)
        for (int j = 1; j < N; j++)
            grid[i][j] = (grid[i - 1][j] + grid[i][j - 1]) / 2;
}

/* Without inner trips there need be no sum. */
static void add_table(int rows, int columns, double *restrict sum) {
    for (int j = 0; j < rows; j++)
        for (int i = 0; i < columns; i++)
            *sum += i * j;
}

/* The ends are further apart than the index can hold. */
static void spans(int lo, int hi, int step) {
    long sum = 0;
    int k, table[200];

    for (int i = lo; i < hi; i += 4000)
        sum += i / 7 + 1;
    for (k = hi; k >= lo; k -= step)
        sum += k % 1000;
    for (signed char c = -100; c < 100; c++)
        table[c + 100] = c;
    printf("%ld %d %d\n", sum, k, table[199]);
}

int main(int argc, char **argv) {
    double scratch[N], count = 0;
    printf("%d of %d, %d\n", omp_get_thread_num(), omp_get_num_threads(), omp_get_max_threads());
    headers(N, N);
    headers(argc - 1, argc - 1);
    show("headers");
    reverse_rows(N, scratch, &count);
    reverse_rows(argc - 1, NULL, NULL);
    printf("%g %g\n", scratch[3], count);
    whole_array();
    show("scratch");
    strips();
    show("strips");
    wavefront();
    show("wavefront");
    add_table(N, N, &count);
    add_table(N, argc - 1, NULL);
    printf("%g\n", count);
    spans(-2000000000, 2000000000, 50000);
    spans(5, 2, 1);
    return 0;
}
