// The syntax of the dist and mpi dialects, which a second trip through text leaves unchanged.
// RUN: pcc %s --pass-pipeline='builtin.module()' -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: pcc %t.mlir --pass-pipeline='builtin.module()' | diff - %t.mlir

loop.var @u : !loop.array<f64[100]> storage "static"
loop.var @main.i : i32 in @main
loop.var @main.sum : f64 in @main

// CHECK:      dist.template @rows {
// CHECK-NEXT:   dist.align @u dim 1 offset -1
dist.template @rows {
  dist.align @u dim 1 offset -1
}

// CHECK-LABEL: loop.proc @main() flags {main} {
loop.proc @main flags {main} {
  // CHECK-NEXT: mpi.init
  mpi.init
  // CHECK-NEXT: dist.register {
  dist.register {
    %u = loop.ref @u
    %bytes = loop.inquire "bytes" of %u : i64
    loop.yield %u, %bytes : !loop.place, i64
  }
  // CHECK: dist.partition concurrent on [@rows, 0] setup {
  dist.partition concurrent on [@rows, 0] setup {
    // CHECK-NEXT: mpi.exchange "u" [{dim = 1, direction = "left", kind = "halo", width = 1}] family 0 base {
    // CHECK:        %[[AXIS:.+]] = dist.range plain stride %{{.+}} from 1 * i + %{{.+}} to 1 * i + %{{.+}} : i64, i64, i64
    // CHECK-NEXT:   dist.section read[%[[AXIS]]] bytes %{{.+}} : i64
    mpi.exchange "u" [{kind = "halo", dim = 1, direction = "left", width = 1}] family 0 base {
      %u = loop.ref @u
      loop.yield %u : !loop.place
    } sections {
      %eight = loop.int 8 : i64
      %before = loop.int -1 : i64
      %axis = dist.range plain stride %eight from 1 * i + %before to 1 * i + %before : i64, i64, i64
      dist.section read [%axis] bytes %eight : i64
    }
  } do {
    // CHECK: loop.for @main.i lt facts {placement = {level = 0, offset = 0, order = "concurrent", shift = 0, template = "rows"}}
    loop.for @main.i lt facts {placement = {template = @rows, level = 0, offset = 0, order = "concurrent"}} range {
      %one = loop.int 1 : i32
      %n = loop.int 100 : i32
      loop.yield %one, %n, %one : i32, i32, i32
    } do {
    }
  // CHECK:      } results {
  // CHECK-NEXT:   mpi.allreduce sum {
  } results {
    mpi.allreduce sum {
      %sum = loop.ref @main.sum
      loop.yield %sum : !loop.place
    }
  }
  // CHECK:      dist.need on_root {
  // CHECK-NEXT:   dist.family 0
  dist.need on_root {
    dist.family 0
  }
  // CHECK:      mpi.on_root calls_parallel {
  // CHECK-NEXT:   mpi.barrier
  mpi.on_root calls_parallel {
    mpi.barrier
  }
}
