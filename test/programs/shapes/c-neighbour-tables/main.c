/* Neighbours found through tables of offsets: a constant one, and one that changes. */
#include <stdio.h>

#define N 60

static const int offset[4] = {2, -3, 0, 1};
static int drifting[2] = {1, -1};
static int f[N][4], g[N][4];

int main(void)
{
    for (int i = 0; i < N; i++) /* expect: parallel */
        for (int k = 0; k < 4; k++)
            f[i][k] = i * i % 31 + k;
    for (int t = 0; t < 3; t++) {
        for (int i = 9; i < N - 9; i++) /* expect: parallel */
            for (int k = 0; k < 4; k++)
                g[i][k] = f[i + offset[k]][k];
        for (int i = 9; i < N - 9; i++) /* expect: parallel */
            for (int k = 0; k < 4; k++)
                f[i][k] += g[i + drifting[k % 2]][k];
        drifting[t % 2] *= 2;
    }
    for (int i = 0; i < N; i++)
        printf("%d %d %d %d\n", f[i][0], f[i][1], f[i][2], f[i][3]);
    return 0;
}
