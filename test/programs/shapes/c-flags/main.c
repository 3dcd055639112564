/* Flags and guarded extremes. A flag that no iteration sets keeps its value, even one other than 0 and 1, and
   `fmax` drops the NaN that it starts from. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#define N 300

static int key[N];

static void scan(int wanted)
{
    int raised = 7, lowered = -2, either = 5, best = -1, at = -1;
    bool seen = false, all = true;
    double peak = NAN;
    for (int i = 0; i < N; i++) { /* expect: parallel */
        if (key[i] == wanted) {
            raised = 1;
            lowered = 0;
            either = either || i > 5;
            peak = fmax(peak, i);
        }
        seen |= key[i] == wanted;
        all &= key[i] != wanted;
        if (i > wanted && key[i - 1] % 50 > best) {
            best = key[i - 1] % 50;
            at = i;
        }
    }
    printf("%d %d %d %d %d %d %d %g\n", raised, lowered, either, seen, all, best, at, peak);
}

int main(void)
{
    for (int i = 0; i < N; i++) /* expect: parallel */
        key[i] = i;
    scan(0);
    scan(N / 2);
    scan(N - 1);
    scan(N);
    return 0;
}
