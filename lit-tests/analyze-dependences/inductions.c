// Variables that every iteration steps by the same amount.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

double a[1000], b[1000];

// CHECK-LABEL: loop in counter is parallel{{$}}
// CHECK-NEXT:  induction: k
void counter(int n) {
    int k = 0;
    for (int i = 0; i < n; i++) {
        a[k++] = i;
        a[k++] = -i;
    }
}

// CHECK-LABEL: loop in pointers is parallel{{$}}
// CHECK-NEXT:  induction: {{to, from|from, to}}
void pointers(int n) {
    double *to = a, *from = b;
    for (int i = 0; i < n; i++) *to++ = *from++;
}

// CHECK-LABEL: loop in filter is serial
// CHECK:       `k` carries its value
void filter(int n) {
    int k = 0;
    for (int i = 0; i < n; i++)
        if (b[i] > 0) a[k++] = b[i];
}
