/* Checks of indices pass in the first calls. In the last, many iterations would fail, and the first must be the one. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    size_t rows, columns;
    double *cells;
} matrix;

#define REQUIRE(condition)                       \
    do {                                         \
        if (!(condition)) {                      \
            printf("failed: %s\n", #condition);  \
            exit(4);                             \
        }                                        \
    } while (0)

static double get(const matrix *m, size_t i, size_t j)
{
    if (i >= m->rows || j >= m->columns) {
        printf("no cell %zu, %zu\n", i, j);
        exit(3);
    }
    return m->cells[i * m->columns + j];
}

static void set(matrix *m, size_t i, size_t j, double value)
{
    assert(i < m->rows);
    REQUIRE(j < m->columns);
    m->cells[i * m->columns + j] = value;
}

static void shift(const matrix *from, matrix *to, size_t rows, size_t by)
{
    for (size_t i = 0; i < rows; i++) /* expect: parallel */
        for (size_t j = 0; j < to->columns; j++)
            set(to, i, j, get(from, i + by, j) + i);
}

int main(void)
{
    matrix a = {90, 70, calloc(90 * 70, sizeof(double))}, b = {90, 70, calloc(90 * 70, sizeof(double))};

    for (size_t by = 1; by < 100; by *= 4) {
        shift(&a, &b, 70, by);
        shift(&b, &a, 90, 0);
        printf("%zu: %g %g\n", by, get(&a, 3, 5), get(&a, 69, 69));
    }
    return 0;
}
