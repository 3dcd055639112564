// Small tasks join a neighbour, and so do DOALL loops that pass data on, unless parallelism would be lost.
// RUN: pcc %s --annotate=merged -o %t.c && grep -v '^//' %t.c | FileCheck %s
// What pcc writes, it reads back to the same lines.
// RUN: pcc %t.c --annotate=merged | diff - %t.c

static double u[100000], v[100000];

static double halve(long n, double x)
{
    for (long i = 0; i < n; i++)
        x = x / 2 + i;
    return x;
}

// CHECK-LABEL: static double automatic
// CHECK:      Block Start Merge
// CHECK:      a = halve(n, 1);
// CHECK-NOT:  Block
// CHECK:      a *= 2;
// CHECK-NEXT: Block End
// CHECK-NOT:  Block
// CHECK:      b = halve(n, 2);
// CHECK:      MERGE 0) (0)
// CHECK:      Block Start Merge
// CHECK:      u[i] = i * x;
// CHECK-NOT:  Block
// CHECK:      v[i] = u[i] * u[i];
// CHECK-NEXT: Block End
static double automatic(long n, double x)
{
    double a, b;
    a = halve(n, 1);
    a *= 2;
    b = halve(n, 2);
    for (int i = 0; i < 100000; i++) u[i] = i * x;
    for (int i = 0; i < 100000; i++) v[i] = u[i] * u[i];
    return a + b;
}

// CHECK-LABEL: static double edited
// CHECK:      Block Start Merge
// CHECK:      a = halve(n, 3);
// CHECK-NOT:  Block
// CHECK:      b = halve(n, 4);
// CHECK-NEXT: Block End
// CHECK-NOT:  Block
// CHECK:      b += 1;
static double edited(long n)
{
    double a, b;
#pragma acpt + Block Start Merge
    a = halve(n, 3);
    b = halve(n, 4);
#pragma acpt + Block End
#pragma acpt INFO (apart)
    b += 1;
    return a + b;
}

int main(int n, char **argv) { return automatic(n, 0.5) + edited(n) > v[n]; }
