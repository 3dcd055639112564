// Another pass may mark a loop as shared. It then gets a team and its lists; a malformed one is an error.
// RUN: split-file %s %t
// RUN: pcc %t/good.mlir --pass-pipeline=share-loops,lower-omp | FileCheck %s
// RUN: not pcc %t/bad.mlir --pass-pipeline=lower-omp 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK:      omp.parallel_for with {
// CHECK-NEXT:   omp.default_none
// CHECK-NEXT:   omp.data shared [@n]
// CHECK-NEXT:   omp.schedule static
// BAD: an `omp.share` must hold one `loop.for`

//--- good.mlir
loop.var @n : i32
loop.var @f.i : i32 in @f
loop.proc @f() {
  omp.share do {
    loop.for @f.i lt range {
      %first = loop.int 0 : i32
      %n = loop.ref @n
      %limit = loop.load %n : i32
      %step = loop.int 1 : i32
      loop.yield %first, %limit, %step : i32, i32, i32
    } do {
    }
  }
}

//--- bad.mlir
loop.proc @f() {
  omp.share
}
