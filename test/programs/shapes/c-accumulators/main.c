/* Scalars that parallelizers are known to get wrong, one function for each shape: a flattened matrix product
   with a local accumulator, a nested sum, a scalar that is reset only under a condition, and a callee's
   output scalar. */
#include <stdio.h>
#include <stdlib.h>

#define ROWS 37
#define INNER 23
#define COLUMNS 29

static void flattened_product(long *c, const long *a, const long *b, int rows, int inner, int columns)
{
    int i, j, k;
    long sum;
    for (i = 0; i < rows; i++) /* expect: parallel */
        for (j = 0; j < columns; j++) {
            sum = 0;
            for (k = 0; k < inner; k++)
                sum += a[i * inner + k] * b[k * columns + j];
            c[i * columns + j] = sum;
        }
}

static long nested_sum(const long *c)
{
    long total = 1000, row;
    for (int i = 0; i < ROWS; i++) { /* expect: parallel */
        row = i;
        for (int j = 0; j < COLUMNS; j++) { /* expect: parallel */
            row += c[i * COLUMNS + j];
            total += j;
        }
        total += row * (i + 1);
    }
    return total;
}

static void reset_under_a_condition(long *c, int count)
{
    long run = 5;
    for (int i = 0; i < count; i++) { /* expect: serial */
        if (c[i] % 97 == 0)
            run = 0;
        run += c[i] % 7;
        c[i] = run;
    }
}

static void halve(long value, long *half)
{
    *half = value / 2;
}

static void halve_if_even(long value, long *half)
{
    if (value % 2 == 0)
        *half = value / 2;
}

static long output_scalar(long *c, int count)
{
    long half = -1;
    for (int i = 0; i < count; i++) { /* expect: parallel */
        halve(c[i] + i, &half);
        c[i] += half;
    }
    for (int i = 0; i < count; i++) { /* expect: serial */
        halve_if_even(c[i], &half);
        c[i] -= half;
    }
    return half;
}

int main(void)
{
    long *a = malloc(ROWS * INNER * sizeof *a), *b = malloc(INNER * COLUMNS * sizeof *b);
    long *c = malloc(ROWS * COLUMNS * sizeof *c);
    for (int i = 0; i < ROWS * INNER; i++) /* expect: parallel */
        a[i] = i * i % 31;
    for (int i = 0; i < INNER * COLUMNS; i++) /* expect: parallel */
        b[i] = 7 * i % 19;

    flattened_product(c, a, b, ROWS, INNER, COLUMNS);
    printf("product %ld\n", nested_sum(c));
    reset_under_a_condition(c, ROWS * COLUMNS);
    printf("runs %ld\n", nested_sum(c));
    long half = output_scalar(c, ROWS * COLUMNS);
    printf("halves %ld, the last %ld\n", nested_sum(c), half);
    return 0;
}
