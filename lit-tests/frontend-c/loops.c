// RUN: pcc --target=serial --emit=mlir %s | FileCheck %s
// RUN: pcc --target=serial --emit=source --print=ir %s | FileCheck %s --check-prefix=IR --match-full-lines

#define UNTIL(done) for (; !(done);)

// CHECK-LABEL: loop.proc @counted
void counted(int n, unsigned stride, char *p, char *end) {
  long k;
  // CHECK: loop.for @counted.i ge declares
  // IR: for (int i = n - 1; i >= 0; i -= 2) {
  for (int i = n - 1; 0 <= i; i = i - 2) {}
  // Another variable of the same name has another symbol.
  // CHECK: loop.for @counted.i.2 lt declares
  // IR: for (int i = 0; i < sizeof k; i++) {
  for (int i = 0; (unsigned long)i < sizeof k; ++i) {}
  // An unsigned step is widened before it is negated.
  // CHECK: loop.for @counted.k gt
  // IR: for (k = n; k > 0; k -= (long)stride) {
  for (k = n; k > 0; k -= stride) {}
  // CHECK: loop.for @counted.q ne declares
  for (char *q = p; q != end; q++) {}
}

// CHECK-LABEL: loop.proc @general
// CHECK-NOT: loop.for
// CHECK-LABEL: loop.proc @main
void general(int n, int i) {
  // IR: for (i = 1; i < n; i *= 2) {
  for (i = 1; i < n; i *= 2) {}
  // The cast changes the comparison.
  // IR: for (i = 0; (char)i < n; i++) {
  for (i = 0; (char)i < n; i++) {}
  // IR: for (i--;;) {
  for (i--;  ;) break;
  // IR: for (;; i--) {
  for (;  ;i--) break;
  // IR: while (!(i > n)) {
  UNTIL(i > n) i++;
}

int main(void) {}
