// RUN: pcc --target=serial --emit=source --print=ir %s | FileCheck %s --match-full-lines
// RUN: pcc --target=serial --emit=mlir %s | FileCheck %s --check-prefix=MLIR

#define N 8
#define LOOSE 1 + 2
#define EACH(i, n) for (int i = 0; i < n; i++)
#define BOTH(a, b) a++; b++
#define ALIAS SHIFTED
#define SHIFTED(v) v + 5
#define SINGLE(x) x##f
#define MATRIX(name, rows) double (*name)[rows]; name = (double (*)[rows])allocate(rows * sizeof(double));
void *allocate(unsigned long);
int count;
#define allocate_counted(n) (count++, allocate_counted(n))
void *(allocate_counted)(unsigned long);

// MLIR-LABEL: loop.proc @main
int main(int x, char **argv) {
  int y = 0, a[N];

  // A loop from a macro has text, and so has its body.
  // MLIR:  loop.for @main.i lt declares
  // MLIR:  loop.store
  // MLIR-NEXT: origin =
  // MLIR-NEXT: body_span = {{.*}} origin =
  // CHECK: for (int i = 0; i < 8; i++) {
  // CHECK-NEXT: a[i] = i * 1 + 2 + N;
  EACH(i, N) a[i] = i * LOOSE + N;

  // MLIR:  loop.group
  // CHECK: if (x) {
  // CHECK-NEXT: x++;
  // CHECK-NEXT: }
  // CHECK-NEXT: y++;
  if (x) BOTH(x, y);

  // CHECK: y = x + 5 * 0.5f;
  y = ALIAS(x) * SINGLE(0.5);

  // CHECK: double (*m)[4];
  // CHECK-NEXT: m = (double (*)[4])allocate(4 * 8UL);
  MATRIX(m, 4)

  // Written out, this call would be counted twice.
  // MLIR:  loop.opaque {{.*}} text "allocate_counted(y)"
  // MLIR:  loop.ref @count
  // MLIR:  loop.call @allocate_counted
  // CHECK: m = allocate_counted(y);
  m = allocate_counted(y);
}
