// Hard loops stay serial, soon, and say why.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

double a[1000];

#define LOOP(i) for (int i = 0; i < n; i++)
#define FOUR(i) LOOP(i##0) LOOP(i##1) LOOP(i##2) LOOP(i##3)
#define SUM(i) i##0 + i##1 + i##2 + i##3

// CHECK-LABEL: loop in deep is serial
// CHECK-NEXT:  analysis budget{{.*}} [too-complex]
void deep(int n) {
    for (int t = 0; t < n; t++)
        FOUR(i) FOUR(j) FOUR(k) FOUR(l) FOUR(m) FOUR(o) a[t + SUM(i) + SUM(j) + SUM(k) + SUM(l) + SUM(m) + SUM(o)] = t;
}

#define TEN(step) step step step step step step step step step step

// Written out, this subscript would have 3 to the power of 100 terms.
// CHECK-LABEL: loop in shared_operands is serial
void shared_operands(int n) {
    for (int i = 0; i < n; i++) {
        int k = i;
        TEN(TEN(k = k / 2 + k % 3 + k / 5;))
        a[i] = a[k];
    }
}
