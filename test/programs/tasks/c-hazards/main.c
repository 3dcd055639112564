/* Statements that look independent, and what keeps each right when tasks are forced apart. */
#include <stdio.h>
#include <stdlib.h>

struct cell { double value; struct cell *next; };

static int calls;
static double scratch[50], shadowed = 2.0;

static double counted(double x) { return x + ++calls; }
static double remembered(double x) { static double last; return last = last / 2 + x; }
static long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static void add(double *to, double x) { *to += x; }

static double through_scratch(double x)
{
    double *own = malloc(50 * sizeof *own), sum = 0;
    for (int i = 0; i < 50; i++) own[i] = scratch[i] = x * i;
    for (int i = 0; i < 50; i++) sum += scratch[i] * own[49 - i];
    free(own);
    return sum;
}

static void both(double *p, double *q)
{
    add(p, 1.0);
    *q *= 3.0;
}

static void scalars(int n)
{
    double a = counted(1), b = counted(2);
    double c = remembered(a);
    double d = remembered(b);
    long e = fibonacci(n);
    long f = fibonacci(n + 1);
    double g = shadowed;
    double shadowed = through_scratch(g);
    double h = through_scratch(3);
    long double wide = 1.0L / 3 + a;
    double kept = 5;
    if (n < 0) kept = c;
    g = kept + d;
    kept = 7;
    printf("%g %g %g %g %ld %ld\n", a, b, c, d, e, f);
    printf("%g %g %g %.18Lg %g\n", g, shadowed, h, wide, kept);
}

static void storage(int n)
{
    struct cell first = {1, NULL}, second = {2, &first};
    double x = 1, y = 2, *alias = n ? &x : &y, **rows = malloc(2 * sizeof *rows);
    rows[0] = calloc(n, sizeof **rows);
    rows[1] = rows[0];

    first.value += n;
    second.value += second.next->value;
    x += 1;
    *alias *= 2;
    y += x;
    double table[4] = {1, 2, 3, 4};
    table[0] = x;
    table[3] = y;
    for (int i = 0; i < n; i++) rows[0][i] += i;
    for (int i = 1; i < n; i++) rows[1][i] += rows[1][i - 1];
    both(&x, &y);
    both(&y, &y);
    printf("%g %g %g %g\n", first.value, second.next->value + second.value, x, y);
    printf("%g %g\n", table[0] + table[1] + table[3], rows[0][n - 1]);
    free(rows[0]);
    free(rows);
}

static void last_index(int none)
{
    int i = 1;
    printf("%d\n", i);
    for (i = 40; i < none; i++) scratch[i] = i;
    printf("%d\n", i);
    calls += scratch[0] < 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    scalars(10 + argc);
    storage(20 + argc);
    last_index(argc);
    return calls - 2;
}
