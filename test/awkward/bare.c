/* Blocks without braces, macros, labels and preprocessor lines among statements. */
#include <stdio.h>
#include "lib/twice.h"
#include "lib/twice.h"

#define N 3 + 1
#define SWAP(a, b) do { int t = a; a = b; b = t; } while (0)
#define BOTH(a, b) a++; b++
#define EACH(i, n) for (i = 0; i < (n); i++)

static void nothing(void) {}
static int sign(int k) { if (k > 0) return 1; else if (k < 0) return -1; else return 0; }

int main(void)
{
    int i, j, k = 0, a[8] = {1, 2, 3}, *p = a;
    nothing();
    for (i = 0; i < N; i++)
        // The pragma must stay on its loop.
#pragma GCC ivdep
        for (j = 0; j < 2; j++) a[i + j] += i;
#if defined __GNUC__
#pragma GCC unroll 2
#endif
    for (int m = 0, n = 5; m < n; m++, n--) k += m * n; /* a comment
    that ends here */ k++;
    if (k > 3)
        if (k > 300) k = 0;
        else k = k * N;
    do k--; while (k % 5);
    while (*p++ < 3);
    SWAP(i, j); BOTH(i, j);
    EACH(i, 3) k += twice(i);
    EACH(i, 2) {
        k += - -i;
    }
#ifdef NEVER
    if (k < 0) { it's not read
#else
    if (k > 0) {
#endif
#define STEP 7
        k += STEP;
#undef STEP
    } else if (k == 0) {
        k = 1;
    }
    else k = 2;
    for (i = 0; i < 4; i++)
        switch (i) {
        case 0: case 1: k += sign(i);
        case 2:
            break;
        default: { k *= 2; continue; }
        }
again: k++;
    if (k % 4) goto again;
    if (k) inside: k += 2;
    if (k % 8 == 2) goto inside;
    printf("%d %d %d %d a string that is \
continued\n", i, j, k, (int)(p - a));
    goto end;
end:;
}
