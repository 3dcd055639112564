// RUN: pcc --target=serial --emit=mlir %s | FileCheck %s

#include <assert.h>
#include <stdarg.h>

#define MAX(a, b) ({ double left = a, right = b; left > right ? left : right; })

// CHECK-NOT: loop.var {{.*}}left

// CHECK-LABEL: loop.proc @asserts
// CHECK:      loop.opaque {{.*}} text "assert(x > 0)" parts
// CHECK:      loop.ref @asserts.x
// CHECK:      loop.call @__assert_fail
void asserts(int x) { assert(x > 0); }

// Numbers that are local to a statement expression leave its accesses exact.
// CHECK-LABEL: loop.proc @larger
// CHECK:      loop.opaque "a statement expression" text "MAX(a[i], 0)" parts
// CHECK:      loop.ref @larger.a
// CHECK:      loop.deref
double larger(double *a, int i) { return MAX(a[i], 0); }

// CHECK-LABEL: loop.proc @through_local
// CHECK: loop.opaque {{.*}} reads [@through_local.m] writes [@through_local.n]
int through_local(int n, int m) { return ({ int *p = &n; *p = m; }); }

// CHECK-LABEL: loop.proc @leaves
// CHECK: loop.opaque "a statement expression" {{.*}} jumps
int leaves(int n) { return 1 + ({ if (n) return 0; 2; }); }

// CHECK-LABEL: loop.proc @next
// CHECK: loop.opaque {{.*}} writes [@next.list]
int next(va_list list) { return va_arg(list, int); }

// CHECK-LABEL: loop.proc @duff
// CHECK-NEXT: loop.opaque "a switch that jumps into a nested statement"
void duff(int n, char *p) { switch (n % 2) { case 0: do { *p++ = 0; case 1: *p++ = 0; } while ((n -= 2) > 0); } }

// CHECK-LABEL: loop.proc @assembly
// CHECK-NEXT: loop.opaque "inline assembly" {{.*}} writes [@assembly.n] calls [@__asm__]
void assembly(int n) { __asm__("nop" : "+r"(n)); }

// CHECK-LABEL: loop.proc @cleans_up
// CHECK-NEXT: loop.opaque {{.*}}cleanup attribute{{.*}} calls [@release]
void release(int *);
void cleans_up(void) { int handle __attribute__((cleanup(release))) = 1; }

// CHECK-LABEL: loop.proc @sized
// CHECK-NEXT: loop.opaque {{.*}} text "double t[n++];" writes [@sized.t]
// CHECK:      loop.store {{.*}} with add postfix
void sized(int n) { double t[n++]; }

// Only the chosen arm is evaluated.
// CHECK-LABEL: loop.proc @main
// CHECK-NOT: @next
// CHECK:     loop.call @asserts
// CHECK-NOT: loop.call
int main(void) { _Generic(1.0, int: next(0), double: asserts(1)); }
