// RUN: pcc %s --pass-pipeline=guard-unsigned-loops --emit=source --print=ir | %code | FileCheck %s
// A loop that nothing changes is printed as it was written.
// RUN: pcc %s --pass-pipeline=guard-unsigned-loops --emit=source | diff - %s

typedef unsigned long size;

// CHECK-LABEL: size from_anywhere(
// CHECK:       if (from < n)
// CHECK-NEXT:  for (i = from;
// CHECK:       else
// CHECK-NEXT:  i = from;
size from_anywhere(double *a, size from, size n) {
    size i;
    for (i = from; i < n; i++) a[i] = 0;
    return i;
}

// CHECK-LABEL: void neighbours(
// CHECK-NEXT:  for (
// CHECK-NEXT:  if (i - 1{{.*}} < n)
void neighbours(double *a, size n) {
    for (size i = 0; i < n; i++)
        for (size j = i - 1; j < n; j++) a[j]++;
}

// CHECK-LABEL: void cannot_wrap(
// CHECK-NOT:   if (
void cannot_wrap(double *a, size n, long from) {
    for (size i = n; i > 0; i--)
        for (size j = i + 1; j < n; j++) a[j]++;
    for (long i = from; i < 100; i++) a[i]++;
}
