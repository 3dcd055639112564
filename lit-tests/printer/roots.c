// Source that is built without -fno-math-errno still gets vectorized square roots.
// RUN: pcc %s --emit=source | FileCheck %s
// RUN: pcc %s --emit=source -DREPORTS | FileCheck %s --check-prefix=KEPT
// CHECK: {{^}}double sqrt(double) __attribute__((const));
// KEPT-NOT: {{^}}double sqrt(
#include <math.h>
#include <stdio.h>

static double x[9000];

int main(void)
{
    double total = 0;
    for (int i = 0; i < 9000; i++)
        total += sqrt(x[i]);
#ifdef REPORTS
    perror("roots");
#endif
    printf("%f\n", total);
}
