/* A declaration reads distributed data for its array's size. */
#include <stdio.h>

#define N 100

static int length[N];

int main(void)
{
    for (int i = 0; i < N; i++) /* expect: parallel */
        length[i] = i + 1;
    int copy[length[N - 1]];
    for (int i = 0; i < N; i++)
        copy[i] = 2 * i;
    printf("%d %d\n", (int)sizeof copy, copy[N - 1]);
    return 0;
}
