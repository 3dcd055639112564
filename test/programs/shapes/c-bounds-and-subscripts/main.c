/* Bounds and subscripts that parallelizers are known to get wrong, one function for each shape: `int` counters
   under `size_t` bounds, a squared bound, a global struct initializer, integer division inside a subscript,
   and neighbouring iterations that write one element. */
#include <stddef.h>
#include <stdio.h>

#define N 400

static long cell[N + 1], coarse[N];

static struct {
    int first, count;
    long weight[3];
    long *target;
} grid = {.count = N - 9, .first = 4, .weight = {2, -3, 5}, .target = coarse};

static void show(const char *title, const long *values)
{
    long sum = 0;
    for (int i = 0; i < N; i++) /* expect: parallel */
        sum += values[i] * (i % 13 + 1);
    printf("%s %ld\n", title, sum);
}

static void int_under_size_t(size_t count)
{
    for (int i = 0; i < count; i++) /* expect: parallel */
        cell[i] += 3 * i + 1;
    /* As a size_t the counter starts above the bound, so nothing runs. */
    for (int i = -2; i < count; i++)
        cell[i + 2] = 0;
}

static void squared_bound(int side)
{
    for (int i = 0; i < side * side; i++) /* expect: parallel */
        cell[i] += i % side;
    for (int i = 0; i * i < side * side; i++)
        cell[i * i] += i;
}

static void initialized_struct(void)
{
    for (int i = grid.first; i < grid.first + grid.count; i++) /* expect: parallel */
        grid.target[i] = grid.weight[0] * cell[i - 1] + grid.weight[1] * cell[i] + grid.weight[2] * cell[i + 1];
}

static void divided_subscript(void)
{
    for (int i = -5; i < N - 5; i++) /* expect: parallel */
        cell[i + 5] = coarse[i / 3 + 2];
    for (int i = 0; i < N; i++) /* expect: serial */
        coarse[i / 2] = cell[i] + i;
    for (int i = 1; i < N; i++) /* expect: serial */
        cell[i] = cell[i / 2] + 1;
}

static void neighbours_write_one_element(void)
{
    for (int i = 0; i < N; i++) { /* expect: serial */
        cell[i] = coarse[i];
        if (i % 3 != 0)
            cell[i + 1] = -i;
    }
    for (int i = 0; i < N - 1; i++) { /* expect: parallel */
        coarse[i] += cell[i];
        coarse[i + 1] -= 2 * cell[i];
    }
}

int main(void)
{
    int_under_size_t(0);
    int_under_size_t(N - 1);
    show("size_t", cell);
    squared_bound(19);
    show("squared", cell);
    initialized_struct();
    show("struct", coarse);
    divided_subscript();
    show("divided", cell);
    neighbours_write_one_element();
    show("neighbours", coarse);
    return 0;
}
