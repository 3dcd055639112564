/* Limits that mean "none", and unsigned values that wrap round before a remainder hides it. */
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
}

int main(int count, char **words)
{
    show("start");
    limited(N, SIZE_MAX - count + 1);
    limited(N, 100 + count);
    every_other(-3 - count, N - 4, LONG_MAX - count + 1);
    hashed(1999999999u + count, -2 - count, SIZE_MAX - count);
    hashed(count, count, count);
    return 0;
}
