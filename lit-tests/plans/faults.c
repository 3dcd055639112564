// RUN: split-file --leading-lines %s %t
// RUN: not pcc %t/scan.c --plan=%t/unreadable.plan --emit=mlir 2>&1 | FileCheck %s
// RUN: not pcc %t/scan.c --plan=%t/illegal.plan --emit=mlir 2>&1 | FileCheck %s --check-prefix=ILLEGAL
// RUN: not pcc %t/scan.c --plan=%t/illegal.plan --target=craft 2>&1 | FileCheck %s --check-prefix=TARGET
// CHECK: error{{.*}}: unknown word `lopp`; did you mean `loop`?
// CHECK-NEXT: unreadable.plan:25:1
// CHECK: error{{.*}}: no loop starts at scan.c:3
// CHECK: error{{.*}}: the nest has no single loop at level 1
// CHECK: error{{.*}}: expected a whole number, and found `far`
// CHECK: error{{.*}}: the program has no array `b`
// CHECK: error{{.*}}: unknown word `hallo`; did you mean `halo`?
// ILLEGAL: error{{.*}}: the loop at {{.*}}scan.c:20 cannot be divided: input or output
// ILLEGAL-NEXT: illegal.plan:32:1
// TARGET: error{{.*}}: plans are for MPI

//--- scan.c
#include <stdio.h>
double a[100000];
int main(void) {
  for (int i = 0; i < 100000; i++)
    printf("%g\n", a[i]);
}

//--- unreadable.plan
lopp scan.c:20
loop scan.c:3
loop scan.c:20 level 1
loop scan.c:20 offset far
array b bcast
array a hallo
//--- illegal.plan
loop scan.c:20 level 0
