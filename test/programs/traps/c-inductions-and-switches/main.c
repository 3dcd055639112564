/* Counters and pointers that step with a loop, scalars that only some iterations set,
   and printing that a flag turns on. Each must end as it does in serial order. */
#include <stdio.h>

#define N 211
#define M 13

static int flat[N * M], copy[2 * N], verbose;

static int traced(int x)
{
    if (verbose > 0)
        printf(" %d", x);
    return 3 * x + 1;
}

int main(int argc, char **argv)
{
    int k = 0, columns = M + 1 - argc, hit = -1, never = -2;
    int *to = copy;
    (void)argv;

    for (int i = 0; i < N; i++) /* expect: parallel */
        for (int j = 0; j < columns; j++)
            flat[k++] = (i * 31 + j * j) % 97;

    for (int i = N - 1; i >= 0; i--) { /* expect: parallel */
        *to++ = flat[i * M];
        *to++ = flat[i] + i;
    }
    printf("k=%d to=%d\n", k, (int)(to - copy));

    for (int i = 0; i < 2 * N; i++) { /* expect: parallel */
        if (copy[i] % 41 == 3)
            hit = i;
        if (copy[i] < 0)
            never = i;
    }
    printf("hit=%d never=%d\n", hit, never);

    k = 0;
    for (int i = 0; i < N; i++) /* expect: serial */
        if (flat[i] > 50)
            copy[k++] = flat[i];

    for (verbose = 0; verbose < 2; verbose++)
        for (int i = 0; i < 40; i++) /* expect: parallel */
            copy[i] = traced(copy[i]);

    long sum = 0;
    for (int i = 0; i < 2 * N; i++)
        sum += (long)(i + 1) * copy[i];
    printf("\nkept %d checksum %ld\n", k, sum);
    return 0;
}
