// RUN: pcc --target=serial --emit=mlir %s | FileCheck %s

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

// CHECK:      loop.var @symbols.c.size : i32 storage "static" {{.*}}initial
// CHECK-NEXT:   loop.int 12 : i32
static const int size = 3 * 4;

// CHECK: loop.var @table
// CHECK:   loop.procedure @symbols.c.step
// CHECK:   loop.ref @symbols.c.size
static void step(void) {}
struct { void (*run)(void); const int *size; } table[] = {{step, &size}};

// The first length of a parameter is no bound.
// CHECK:      loop.var @rows.a : !loop.ptr<!loop.array<f64[?]>> {{.*}} bounds
// CHECK-NEXT:   loop.ref @rows.m
// CHECK-DAG: loop.var @stdout {{.*}}external
// CHECK-DAG: loop.var @errno {{.*}}external
void rows(int n, int m, double a[n][m]) {}

// CHECK: loop.proc @symbols.c.early() flags {called_implicitly}
__attribute__((constructor)) static void early(void);
static void early(void) {}

// CHECK: loop.proc @twice({{.*}}) flags {frozen}
inline int twice(int x) { return 2 * x; }

// CHECK-LABEL: loop.proc @main
// CHECK: loop.call @scanf
// CHECK: loop.call @isalpha
int main(void) {
  char c;
  scanf("%c", &c);
  fprintf(stdout, "%d", isalpha(c) + errno);
}
