/* A failed check runs an exit handler, which prints a variable that each iteration sets for itself. */
#include <stdio.h>
#include <stdlib.h>

#define N 300

static int row, table[N];

static void say_where(void) { printf("last row: %d\n", row); }

static void fill(int n, int limit)
{
    for (int i = 0; i < n; i++) {
        row = 2 * i;
        if (i >= limit)
            exit(3);
        table[i] += row;
    }
}

int main(int count, char **words)
{
    atexit(say_where);
    fill(N, N + count);
    printf("%d\n", table[N - 1]);
    fill(N, 100 + count);
    return 0;
}
