/* Halos, row tables, transposes, pipelines, owner code and results, written as pcc would write them. */
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include "pcc_runtime.h"

#define EACH(i) for (i = pcc_first(), stop = pcc_stop(); i < stop; i++)
enum { N = 37, M = 1200 };
static long grid[N][M], flipped[M][N];
static long i, j, stop;

static void print_object(const char *name, long *data, long count)
{
    long sum = 0, at;
    if (pcc_need_on_root("loops.c:print")) { pcc_array(data, 1); pcc_reads_object(); pcc_exchange(); }
    if (!pcc_root())
        return;
    for (at = 0; at < count; at++)
        sum = (sum * 31 + data[at]) % 1000003;
    printf("%s %ld\n", name, sum);
}

static void fill_row(long *row, long seed)
{
    long column, end;
    if (pcc_loop("loops.c:nested", 0, M - 1, 1, -1)) abort();
    for (column = pcc_first(), end = pcc_last(); column <= end; column++)
        row[column] = (seed * 7 + column * column) % 101;
    pcc_end();
}

static void transpose_and_sweep(void)
{
    int sweep;
    if (pcc_loop("loops.c:fill", 0, N - 1, 1, -1)) {
        pcc_register(grid, 0, sizeof grid); pcc_register(flipped, 0, sizeof flipped);
        pcc_on(1, 0); pcc_array(grid, 1); pcc_overwrites(8, pcc_along(8 * M, 0, 0), pcc_range(8, 0, M - 1));
        pcc_divide();
    }
    EACH(i) fill_row(grid[i], i);
    pcc_end();

    for (sweep = 0; sweep < 4; sweep++) {
        if (pcc_loop("loops.c:sweep", 1, N - 2, 1, -1)) {
            pcc_on(1, 0); pcc_in_order(); pcc_array(grid, 1);
            pcc_reads(8, pcc_along(8 * M, -1, 1), pcc_range(8, 0, M - 1));
            pcc_writes(8, pcc_along(8 * M, 0, 0), pcc_range(8, 1, M - 1));
            pcc_divide();
        }
        EACH(i) for (j = 1; j < M; j++) grid[i][j] = (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1]) % 1009;
        pcc_end();

        if (pcc_owner("loops.c:wrap")) {
            pcc_array(grid, 1); pcc_reads(8, pcc_at(8 * M * (N - 2)), pcc_range(8, 0, M - 1));
            pcc_overwrites(8, pcc_range(8, 0, M - 1)); pcc_divide();
        }
        if (pcc_mine()) for (j = 0; j < M; j++) grid[0][j] = grid[N - 2][j];
        pcc_put(pcc_final, j); pcc_end(); pcc_take(j);
    }
    printf("index %ld\n", j);

    if (pcc_loop("loops.c:flip", M - 1, 0, -1, -1)) {
        pcc_on(2, 0);
        pcc_array(grid, 1); pcc_reads(8, pcc_range(8 * M, 0, N - 1), pcc_wrapped(8, 1, 1, 1, 1, M));
        pcc_array(flipped, 2); pcc_overwrites(8, pcc_along(8 * N, 0, 0), pcc_range(8, 0, N - 1));
        pcc_divide();
    }
    for (j = pcc_first(), stop = pcc_stop(); j > stop; j--)
        for (i = 0; i < N; i++) flipped[j][i] = grid[i][(j + 1) % M];
    pcc_end();
    printf("after %ld\n", (long)pcc_after());
    print_object("flipped", flipped[0], N * M);

    if (pcc_need("loops.c:row")) { pcc_array(grid[N - 3], 1); pcc_reads(8, pcc_range(8, 0, M - 1)); pcc_exchange(); }
    printf("element %ld\n", grid[N - 3][5]);
}

static void row_tables(void)
{
    long **old = malloc(N * sizeof *old), **new = malloc(N * sizeof *new), **swap, *row;
    int step;
    for (i = 0; i < N; i++) old[i] = calloc(9, 8), new[i] = calloc(9, 8), old[i][i % 9] = i;
    for (step = 0; step < 9; step++) {
        if (pcc_loop("loops.c:rows", 1, N - 2, 1, -1)) {
            pcc_on(1, 0);
            pcc_array(old, 3); pcc_reads(8, pcc_along(8, -1, 1), pcc_follow(), pcc_range(8, 0, 8));
            pcc_array(new, 3); pcc_overwrites(8, pcc_along(8, 0, 0), pcc_follow(), pcc_range(8, 1, 7));
            pcc_divide();
        }
        EACH(i) for (j = 1; j < 8; j++) new[i][j] = old[i - 1][j] + 2 * old[i + 1][j - 1] + old[i][j + 1];
        pcc_end();
        swap = old, old = new, new = swap;
        if (step == 5) row = old[2], old[2] = old[N - 3], old[N - 3] = row;
    }
    old[N - 4] = realloc(old[N - 4], 40000 * 8);
    old[N - 4][9] = 0;
    print_object("grown row", old[N - 4], 10);
    if (pcc_need("loops.c:family")) { pcc_reads_family(3); pcc_exchange(); }
    printf("rows %ld %ld\n", old[3][4], old[N - 2][2]);
    for (i = 0; i < N; i++) free(old[i]), free(new[i]);
}

static void results(void)
{
    long sum = 5, at = -1, running = 3, histogram[3] = {1, 1, 1}, *wide = calloc(5000, 8), prefix[N];
    long double third = 1;
    double complex turn = 1;
    unsigned char least = 200, parity = 9;
    _Bool all = 1;
    pcc_scoped(prefix, 0, sizeof prefix);

    if (pcc_loop("loops.c:results", 0, 19, 1, -1)) pcc_divide();
    pcc_prepare(pcc_sum, sum); pcc_prepare(pcc_sum, third); pcc_prepare(pcc_product, turn);
    pcc_prepare(pcc_bit_xor, parity);
    pcc_prepare_array(pcc_sum, histogram[0], 3); pcc_prepare_array(pcc_sum, wide[0], 5000);
    EACH(i) {
        sum += i, third += 0x1p-60L, turn *= 1 + I, parity ^= i * i, all = all && i != 17;
        histogram[i % 3]++, wide[i * 263 % 5000] += i;
        if (150 - i % 7 * 10 < least) least = 150 - i % 7 * 10, at = i;
    }
    pcc_put(pcc_sum, sum); pcc_put(pcc_sum, third); pcc_put(pcc_product, turn); pcc_put(pcc_bit_xor, parity);
    pcc_put(pcc_min, least); pcc_put(pcc_with, at); pcc_put(pcc_and, all);
    pcc_put_array(pcc_sum, histogram[0], 3); pcc_put_array(pcc_sum, wide[0], 5000);
    pcc_end();
    pcc_take(sum); pcc_take(third); pcc_take(turn); pcc_take(parity); pcc_take(least); pcc_take(at); pcc_take(all);
    printf("%ld %La %g %d %d %ld %d %ld\n", sum, third, creal(turn), parity, least, at, all, histogram[2]);
    print_object("wide", wide, 5000);

    if (pcc_loop("loops.c:scan", 0, N - 1, 1, -1)) {
        pcc_in_order(); pcc_array(prefix, 4); pcc_overwrites(8, pcc_along(8, 0, 0)); pcc_divide();
    }
    pcc_prepare(pcc_carry, running);
    EACH(i) prefix[i] = running = (running * 5 + i) % 997;
    pcc_put(pcc_carry, running); pcc_end(); pcc_take(running);
    printf("running %ld\n", running);
    print_object("prefix", prefix, N);
}

static void clearing(void)
{
    enum { COUNT = 100000 };
    long *pool = malloc(COUNT * sizeof *pool);
    for (i = 0; i < COUNT; i++) pool[i] = i;
    if (!pcc_cleared(pool + 3, 8 * (COUNT - 5)))
        for (i = 3; i < COUNT - 2; i++) pool[i] = 0;
    printf("cleared %ld %ld %ld %ld", pool[2], pool[3], pool[COUNT / 2], pool[COUNT - 2]);
    printf(" again %d\n", pcc_cleared(pool, 8 * COUNT));
}

int main(void)
{
    pcc_start();
    transpose_and_sweep();
    row_tables();
    results();
    clearing();
    return 0;
}
