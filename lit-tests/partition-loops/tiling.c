// An inner loop is divided only if tiles can run in any order, and sections then track it.
// RUN: pcc %s --parallelize=always --grid=2 --cyclic=3 --emit=mlir \
// RUN:   | grep -E 'loop.proc|track =|tiling =|dist.partition' | FileCheck %s

double a[200][200], b[200][200], total, best;
int where;

// CHECK-LABEL: @stencil
// CHECK:       track = {level = 1 : i64, slope = -1 : i64}
// CHECK:       tiling = {any_order, inner = [{index = "stencil.j"
void stencil(void) {
  for (int i = 1; i < 199; i++) {
    double weight = 0.5 * i;
    for (int j = 0; j < 200; j++)
      b[i][j] = weight * a[i - 1][199 - j];
  }
}

// What stands before the inner loop would run once for each tile.
// CHECK-LABEL: @repeated
// CHECK-NOT:   inner =
void repeated(void) {
  for (int i = 0; i < 200; i++) {
    total += i;
    for (int j = 0; j < 200; j++)
      b[i][j] = j;
  }
  for (int i = 0; i < 200; i++) {
    double first = a[i][0];
    for (int j = 0; j < 200; j++)
      a[i][j] -= first;
  }
}

// CHECK-LABEL: @irregular
// CHECK-NOT:   inner =
void irregular(void) {
  for (int i = 0; i < 200; i++)
    for (int j = i; j < 200; j++)
      a[i][j] = 1;
  for (int i = 0; i < 200; i++) {
    double count = 0;
    for (int j = 0; j < 200; j++)
      a[i][j] = ++count;
  }
}

// Ties go to the first index, so tiles keep their order.
// CHECK-LABEL: @locate
// CHECK:       tiling = {}
void locate(void) {
  for (int i = 0; i < 200; i++)
    if (a[i][0] > best) {
      best = a[i][0];
      where = i;
    }
}

// The first of +0 and -0 wins, unless neither can.
// CHECK-LABEL: @any_zero
// CHECK-NOT:   any_order
void any_zero(void) {
  best = -1;
  for (int i = 0; i < 200; i++)
    for (int j = 0; j < 200; j++)
      if (a[i][j] > best) best = a[i][j];
}

// CHECK-LABEL: @from_zero
// CHECK:       tiling = {any_order
void from_zero(void) {
  best = 0;
  for (int i = 0; i < 200; i++)
    for (int j = 0; j < 200; j++)
      if (a[i][j] > best) best = a[i][j];
}

// CHECK-LABEL: @wavefronts
// CHECK:       dist.partition pipelined
// CHECK:       tiling = {any_order, inner = [{index = "wavefronts.j", offset = 0 : i64}]}
// CHECK:       dist.partition pipelined
// CHECK:       tiling = {any_order}
void wavefronts(void) {
  for (int i = 1; i < 200; i++)
    for (int j = 1; j < 200; j++)
      a[i][j] = a[i - 1][j] + a[i][j - 1];
  for (int i = 1; i < 200; i++)
    for (int j = 1; j < 199; j++)
      a[i][j] = a[i - 1][j + 1] + a[i][j - 1];
}

// A residual is combined at the end, so stages need not wait for it. The place of an extreme is handed on.
// CHECK-LABEL: @residuals
// CHECK:       tiling = {any_order, inner = [{index = "residuals.j", offset = 0 : i64}]}
// CHECK:       dist.partition pipelined
// CHECK-NOT:   inner =
// CHECK-LABEL: @main
void residuals(void) {
  for (int i = 1; i < 200; i++)
    for (int j = 1; j < 200; j++) {
      a[i][j] = a[i - 1][j] + a[i][j - 1];
      total += a[i][j];
    }
  for (int i = 1; i < 200; i++)
    for (int j = 1; j < 200; j++) {
      a[i][j] = a[i - 1][j] + a[i][j - 1];
      if (a[i][j] > best) {
        best = a[i][j];
        where = j;
      }
    }
}

int main(void) {
  stencil();
  repeated();
  irregular();
  locate(), any_zero(), from_zero();
  wavefronts();
  residuals();
  return a[9][9] + b[9][9] + total + where;
}
