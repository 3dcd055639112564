/* The check fails only because a value does not survive its conversion. The first iteration must be the one. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define N 300

static int table[N];

static void fill(int n, unsigned shift, int limit)
{
    for (int i = 0; i < n; i++) { /* expect: parallel */
        if ((int)shift + i < 0 || i - 5 > limit) {
            printf("iteration %d, after %d\n", i, table[0]);
            exit(3);
        }
        table[i] += i + 1;
    }
}

int main(int count, char **words)
{
    fill(N, count, INT_MAX - count + 1);
    printf("%d\n", table[N - 1]);
    fill(N, UINT_MAX - 400 - count, N);
    return 0;
}
