// Uneven work is left to the runtime only if the program links that anyway.
// RUN: pcc %s %report | FileCheck %s --check-prefix=PLAIN
// RUN: pcc %s -DLINKED %report | FileCheck %s --check-prefix=LINKED
// PLAIN: the source is self-contained
// LINKED: needs the runtime: the work in a loop's iterations is uneven {{.*}} [runtime-is-faster]
#include <math.h>
#include <stdio.h>

int main(void)
{
    double energy = 0;
    for (int i = 0; i < 9000; i++)
        for (int j = 0; j < i; j++)
            energy += 1 / sqrt(i - j);
    printf("%f\n", energy);
#ifdef LINKED
    return getchar();
#endif
}
