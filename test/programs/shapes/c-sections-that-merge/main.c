/* Accesses whose sections merge. What is left must still fetch all that the loop reads. */
#include <stdio.h>

#define N 100

static int a[N], key[N];

int main(void)
{
    int sum = 0;
    for (int i = 0; i < N; i++) {
        a[i] = 3 * i + 1;
        key[i] = i * i % 7;
    }
    /* Both arms write, so the element is overwritten, but they read it first. */
    for (int i = 0; i < N; i++) { /* expect: parallel */
        if (key[i] > 2)
            a[N - 1 - i] = a[N - 1 - i] % 11 + 2;
        else
            a[N - 1 - i] = a[N - 1 - i] % 13 + 1;
    }
    for (int i = 0; i < N; i++)
        a[i] = a[i] % 17 + i;
    for (int i = 0; i < N / 2; i++) { /* expect: parallel */
        if (key[i] > 2)
            a[i] = a[i] % 11 + 2;
        else
            a[i] = a[i] % 13 + 1;
    }
    for (int i = 0; i < N; i++)
        sum += a[i] * i;
    printf("%d\n", sum);
    return 0;
}
