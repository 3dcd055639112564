/* Reads through index arrays, which change in every way that a kept list of names could miss. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 600

typedef struct {
    int n, *start, *column;
} matrix;

struct point {
    double position, weight;
    int colour;
};

static int links[N][2];
static struct point points[N];

static void build(matrix *m, int reach)
{
    int count = 0;
    for (int i = 0; i < m->n; i++) {
        m->start[i] = count;
        for (int j = i - reach; j <= i + reach; j += reach)
            if (j >= 0 && j < m->n)
                m->column[count++] = j;
    }
    m->start[m->n] = count;
}

static void product(const matrix *m, int shift, const double *x, double *y)
{
    for (int i = 0; i < m->n; i++) { /* expect: parallel */
        double sum = 0;
        for (int k = m->start[i]; k < m->start[i + 1]; k++) {
            int j = m->column[k];
            if (j % 7 == 3)
                continue;
            sum += x[(j + shift) % N];
        }
        y[i] = sum / 4 + 1;
    }
}

static void step(const matrix *m, int shift, double *x, double *y)
{
    double check = 0;
    product(m, shift, x, y);
    for (int i = 0; i < m->n; i++) {
        x[i] = y[i] + i % 5;
        check += x[i] * (i % 11);
    }
    printf("%.10e\n", check);
}

static void follow_links(double *x)
{
    for (int i = 0; i < N; i++) {
        points[i].position = x[i];
        points[i].weight = i % 3 + x[i];
    }
    for (int i = N - 1; i >= 0; i--) /* expect: parallel */
        x[i] = points[links[i][0]].position - points[links[i][1]].weight / 8;
}

static matrix allocate(void)
{
    matrix m = {N, malloc((N + 1) * sizeof(int)), malloc(3 * N * sizeof(int))};
    return m;
}

int main(void)
{
    matrix near = allocate(), far = allocate();
    double *x = malloc(N * sizeof *x), *y = malloc(N * sizeof *y);

    build(&near, 1);
    build(&far, 90);
    for (int i = 0; i < N; i++)
        x[i] = i % 17;
    for (int round = 0; round < 60; round++) {
        step(round % 2 ? &near : &far, round < 20 ? 0 : 250, x, y);
        if (round == 30)
            build(&near, 200);
        if (round == 40)
            far.column[5] = 431;
        if (round == 50) {
            memcpy(far.start, near.start, (N + 1) * sizeof(int));
            memcpy(far.column, near.column, near.start[N] * sizeof(int));
        }
    }
    for (int round = 0; round < 24; round++) {
        if (round % 8 == 0 || round > 16)
            for (int i = 0; i < N; i++) {
                links[i][0] = (i + 1 + 9 * round) % N;
                links[i][1] = N - 1 - i;
            }
        follow_links(x);
    }
    step(&near, 0, x, y);
    return 0;
}
