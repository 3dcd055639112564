/* One unsigned comparison tests both ends of a range: a negative index counts as a large one. */
#include <stddef.h>
#include <stdio.h>

#define N 1000
double inner[N], outer[N], direct[N], called[N], chain[N];

static double either(size_t at, size_t size, int i)
{
    return at < size ? inner[at] : outer[N - 1 - i];
}

static double periodic(size_t at)
{
    return inner[at % 512];
}

int main(void)
{
    for (int i = 0; i < N; i++) { /* expect: parallel */
        inner[i] = i;
        outer[i] = 5000 + i;
    }
    for (int i = -N / 2; i < N / 2; i++) { /* expect: parallel */
        if ((unsigned)i < N)
            direct[i + N / 2] = inner[i];
        else
            direct[i + N / 2] = outer[N / 2 - 1 - i];
    }
    for (int i = 0; i < N; i++) /* expect: parallel */
        outer[i] += 1;
    for (int i = 0; i < N; i++) /* expect: parallel */
        called[i] = either(i - N / 2, N, i);
    for (int i = -N / 2; i < N / 2 - 1; i++) /* expect: serial */
        if ((unsigned)i >= N)
            chain[i + N / 2 + 1] = chain[i + N / 2] + 1;
    for (int i = 0; i < N; i++) /* expect: parallel */
        inner[i] *= 2;
    for (int i = -1; i < 500; i++) /* expect: parallel */
        direct[i + 1] += inner[i % 512u];
    for (int i = 0; i < N; i++) /* expect: parallel */
        inner[i] += 3;
    for (int i = 0; i < 500; i++) /* expect: parallel */
        called[i] += periodic(i - 1);
    printf("%g %g %g %g %g\n", direct[0], direct[N - 1], called[0], called[N - 1], chain[N / 2]);
    return 0;
}
