/* Chains of sweeps, each run at several sizes: from none at all, over fewer planes than ranks, to many. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST 44
#define WIDTH 19

void edges(int no);

static double u[MOST][WIDTH], t[MOST][WIDTH], flux[MOST][WIDTH], kept[MOST][WIDTH];
static double ex[MOST][WIDTH], ey[MOST][WIDTH], hz[MOST][WIDTH];

static void fill(double *v, int count, int seed)
{
    for (int i = 0; i < count; i++)
        v[i] = (i * seed + 3) % 17 * 0.125;
}

static void show(const char *name, const double *v, int count)
{
    double sum = 0;

    for (int i = 0; i < count; i++)
        sum = 0.999 * sum + v[i];
    printf(" %s %.17g", name, sum);
}

/* A stencil, its greatest change and its copy-back. Nothing else reads t. */
static double relax(int n)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < WIDTH - 1; j++)
            t[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);

    double change = 0;

    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < WIDTH - 1; j++)
            if (fabs(t[i][j] - u[i][j]) > change)
                change = fabs(t[i][j] - u[i][j]);
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < WIDTH - 1; j++)
            u[i][j] = t[i][j];
    return change;
}

/* Three planes of a temporary are in use at once. */
static void conserve(int n)
{
    for (int i = 0; i < n - 1; i++)
        for (int j = 0; j < WIDTH; j++)
            flux[i][j] = 0.1 * (u[i + 1][j] - u[i][j]);
    for (int i = 2; i < n - 2; i++)
        for (int j = 0; j < WIDTH; j++)
            u[i][j] += flux[i][j] - flux[i - 2][j];
}

/* The copy also reads the rim of its temporary, which the stencil never writes. */
static void copy_rim(int n)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < WIDTH - 1; j++)
            kept[i][j] = 0.5 * (u[i - 1][j] + u[i + 1][j]);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < WIDTH; j++)
            u[i][j] = kept[i][j];
}

/* An element of the temporary is read between the sweeps. */
static double sample(int n)
{
    static double mean[MOST][WIDTH];
    double middle;

    for (int i = 1; i < MOST - 1; i++)
        for (int j = 0; j < WIDTH; j++)
            mean[i][j] = 0.5 * (u[i - 1][j] + u[i + 1][j]);
    middle = mean[9][1];
    for (int i = 1; i < MOST - 1; i++)
        for (int j = 0; j < WIDTH; j++)
            u[i][j] = mean[i][j];
    return middle + n;
}

static void fields(int n)
{
    int i, j;

    for (i = 1; i < n; i++)
        for (j = 0; j < WIDTH; j++)
            ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
    for (i = 0; i < n; i++)
        for (j = 1; j < WIDTH; j++)
            ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
    for (i = 0; i < n - 1; i++)
        for (j = 0; j < WIDTH - 1; j++)
            hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
}

/* Its callers pass arrays that are apart, the same, and shifted by a few elements. */
static void filter(size_t n, const double *in, double *middle, double *out)
{
    for (size_t i = 2; i < n; i++)
        middle[i] = in[i - 2] + in[i];
    for (size_t i = 3; i < n; i++)
        out[i] = 0.25 * (middle[i - 1] + middle[i]);
}

/* Rows run into one another if they are shorter than WIDTH. */
static void flat(int n, int pitch, double *a, double *b)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < WIDTH; j++)
            b[i * pitch + j] = 0.5 * (a[(i - 1) * pitch + j] + a[(i + 1) * pitch + j]);
    for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < WIDTH; j++)
            a[i * pitch + j] = 0.75 * b[i * pitch + j] + 0.125;
}

static void by_rows(int n, double **a, double **b)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < WIDTH; j++)
            b[i][j] = 0.5 * (a[i - 1][j] + a[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < WIDTH; j++)
            a[i][j] = b[i][j] + 0.125;
}

static void average(int n, double from[][WIDTH], double to[][WIDTH], double weight)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < WIDTH; j++) {
            double both = from[i - 1][j] + from[i + 1][j];

            to[i][j] = weight * both;
        }
}

static int above(int n, const double (*v)[WIDTH], const double *least)
{
    int count = 0;

    for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < WIDTH; j++)
            count += v[i][j] > *least;
    return count;
}

/* Each sweep is in a function of its own. */
static int through_calls(int n)
{
    double least = 0.5;

    average(n, ex, ey, 0.5);
    average(n, ey, ex, 1 - 0.5 * least);

    int count = 1 + above(n, ex, &least);

    return count;
}

int main(void)
{
    int n, all = MOST * WIDTH;
    double *x = malloc(all * sizeof *x), *y = malloc(all * sizeof *y), *z = malloc(all * sizeof *z);
    double **a = malloc(MOST * sizeof *a), **b = malloc(MOST * sizeof *b);

    for (int i = 0; i < MOST; i++) {
        a[i] = malloc(WIDTH * sizeof **a);
        fill(a[i], WIDTH, i + 2);
    }
    for (int i = 0; i < MOST; i++)
        b[i] = malloc(WIDTH * sizeof **b);
    fill(&u[0][0], all, 5);
    fill(&kept[0][0], all, 3);
    fill(&hz[0][0], all, 7);
    fill(y, all, 13);
    fill(z, all, 2);
    while (scanf("%d", &n) == 1 && n <= MOST) {
        printf("%d:", n);
        for (int step = 0; step < 3; step++) {
            double change = relax(n);
            double middle = sample(n);

            printf(" %.17g %.17g", change, middle);
            conserve(n);
            copy_rim(n);
            fields(n);
            printf(" %d", through_calls(n));
        }
        show("u", &u[0][0], all);
        show("hz", &hz[0][0], all);

        fill(x, all, 11);
        filter(n * 9, x, y, z);
        filter(n * 9, z, y, z);
        filter(n * 9, x, y, x + 5);
        flat(n, WIDTH, x, y);
        flat(n, 7, x, y);
        show("x", x, all);
        show("z", z, all);

        double *own = a[MOST / 2];

        by_rows(n, a, b);
        a[MOST / 2] = a[3];
        by_rows(n, a, b);
        a[MOST / 2] = own;
        for (int i = 0; i < MOST; i += 7)
            show("a", a[i], WIDTH);
        printf("\n");
    }
    edges(0);
    return 0;
}
