// Each statement is a task of one of four kinds, and sections decide the edges.
// RUN: pcc %s --annotate=graph | grep -v '^ *//' | FileCheck %s

#include <stdio.h>

static double v[2000], scratch[10];

static void decay(double *part, int n)
{
    for (int i = 1; i < n; i++)
        part[i] = part[i - 1] / 2 + 1;
}

static double spread(double x)
{
    for (int i = 0; i < 10; i++)
        scratch[i] = x * i;
    return scratch[3] + scratch[9];
}

// CHECK-LABEL: int main
int main(int n, char **argv)
{
    double a, b, s = 0;

    // CHECK:      #pragma acpt TASK ([[#LOW:]] JOB() FUNC decay 0) (0)
    // CHECK-NEXT: decay(v, 1000);
    decay(v, 1000);
    // The other half of the array needs no edge.
    // CHECK:      #pragma acpt TASK ([[#HIGH:]] JOB() FUNC decay 0) (0)
    decay(v + 1000, 1000);
    // CHECK:      #pragma acpt TASK ([[#A:]] JOB() FUNC spread 0) (1 ([[#LOW]] COMM()))
    // CHECK-NEXT: #pragma acpt DATA (1 ([[#LOW]] COMM v))
    a = spread(v[999]);
    // Nor does scratch that both tasks write before they read it.
    // CHECK:      #pragma acpt TASK ([[#B:]] JOB() FUNC spread 0) (0)
    b = spread(n);
    // CHECK:      #pragma acpt TASK ([[#]] JOB() SELECT 0)
    // CHECK-NEXT: #pragma acpt DATA (3 ([[#LOW]] BARRIER v) ([[#A]] COMM a) ([[#B]] COMM b))
    if (a > b)
        v[0] = 1;
    // CHECK:      #pragma acpt TASK ([[#SUM:]] JOB() LOOP DOALL 0)
    // CHECK-NEXT: #pragma acpt DATA (1 ([[#HIGH]] COMM v))
    // CHECK-NEXT: #pragma acpt INFO (index=i)
    // CHECK-NEXT: #pragma acpt REDUCT (+: s)
    for (int i = 1000; i < 2000; i++)
        s += v[i];
    // CHECK:      #pragma acpt TASK ([[#FIRST:]] JOB() BASIC 0) (1 ([[#SUM]] COMM()))
    printf("%g\n", s);
    // Output keeps its order.
    // CHECK:      #pragma acpt DATA ({{.*}}([[#FIRST]] BARRIER))
    printf("%g\n", v[0]);
    return 0;
}
