/* Bounds that mean "none", and unsigned values that wrap round before a division hides it. */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

#define N 240

static long x[N], y[N + 10], grid[N][N];

static void show(const char *what)
{
    long sum = 0;
    for (int i = 0; i < N; i++)
        sum = (sum * 3 + x[i] + grid[i][N - 1 - i]) % 1000003;
    printf("%s: %ld\n", what, sum);
    for (int i = 0; i < N + 10; i++) /* expect: parallel */
        y[i] = (sum + i * i) % 1009;
}

static void limited(size_t n, size_t most)
{
    for (size_t i = 0; i < n && i < most; i++) /* expect: parallel */
        x[i] += y[i];
    show("limited");
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n && j < most; j++)
            grid[i][j] += y[j];
    show("limited rows");
}

static void every_other(long first, long n, long most)
{
    for (long i = first; i < n && i < most; i += 2)
        x[i + 4] += y[i + 5];
    show("every other");
}

static void hashed(unsigned k, int negative, size_t back)
{
    for (int i = 0; i < N; i++)
        x[i] += y[i + (k * 7 + 3) % 10];
    show("scaled");
    for (int i = 0; i < N; i++)
        x[i] += y[i + (unsigned)negative % 7];
    show("converted");
    for (size_t i = 0; i < N; i++)
        x[i] += y[(i + back) % N];
    show("wrapped");
    for (int i = 0; i < N; i++)
        x[i] += y[i + k * 7 / 1000000000u + (unsigned)negative / 1000000000u];
    show("divided");
}

/* Loops between the extremes of no values, and from a position that was not found, have no trips. */
static void nothing(int least, int most, long wide_least, long wide_most, size_t position)
{
    long i = 5;
    size_t at;
    for (int j = least; j <= most; j++)
        x[j] += y[j];
    for (int j = 2; j <= most; j++)
        x[j] += y[j];
    for (int j = most; j > 0; j--)
        x[j] += y[j];
    for (long j = wide_least; j <= wide_most; j++)
        x[j] += y[j];
    for (long j = 5; j < wide_most; j++)
        x[j] += y[j];
    for (long j = wide_least; j < wide_most; j++)
        x[j] += y[j];
    for (long j = wide_most; j > wide_least; j--)
        x[j] += y[j];
    while (i < wide_most) {
        x[i] += y[i];
        i += 2;
    }
    for (at = position; at < N; at++) /* expect: parallel */
        x[at] += y[at];
    for (size_t row = 0; row < N; row++)
        for (size_t column = position; column < N; column++)
            grid[row][column] = y[column];
    for (size_t row = 0; row < N - 1; row++)
        for (size_t column = row - 1; column < row + 2; column++)
            grid[N - 1 - row][column] += y[column];
    printf("%ld %zu ", i, at);
    show("nothing");
}

int main(int count, char **words)
{
    show("start");
    limited(N, SIZE_MAX - count + 1);
    limited(N, 100 + count);
    every_other(-3 - count, N - 4, LONG_MAX - count + 1);
    hashed(1999999999u + count, -2 - count, SIZE_MAX - count);
    hashed(count, count, count);
    nothing(count, 99 + count, count, 99 + count, count);
    nothing(INT_MAX - count + 1, INT_MIN + count - 1, LONG_MAX - count + 1, LONG_MIN + count - 1, SIZE_MAX - count + 1);
    return 0;
}
