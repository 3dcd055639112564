// Upstream's passes share constants within a statement, but never loads, calls or anything between statements.
// RUN: pcc %s --pass-pipeline='builtin.module(canonicalize,cse,symbol-dce)' | FileCheck %s

// CHECK: loop.var @unused
loop.var @unused : i32
loop.var @x : i32

// CHECK-LABEL: loop.proc @f
loop.proc @f {
  // CHECK-NEXT: loop.eval {
  // CHECK-NEXT:   %[[X:.+]] = loop.ref @x
  // CHECK-NEXT:   %[[FIRST:.+]] = loop.load %[[X]]
  // CHECK-NEXT:   %[[SECOND:.+]] = loop.load %[[X]]
  // CHECK-NEXT:   loop.binary add %[[FIRST]], %[[SECOND]]
  loop.eval {
    %0 = loop.ref @x
    %1 = loop.load %0 : i32
    %2 = loop.ref @x
    %3 = loop.load %2 : i32
    %4 = loop.binary add %1, %3 : i32
    loop.yield %4 : i32
  }
  // CHECK:      loop.eval {
  // CHECK-NEXT:   %[[X:.+]] = loop.ref @x
  // CHECK-NEXT:   loop.call @g(%[[X]])
  // CHECK-NEXT:   loop.call @g(%[[X]])
  loop.eval {
    %0 = loop.ref @x
    %1 = loop.call @g(%0) : (!loop.place) -> i32
    %2 = loop.call @g(%0) : (!loop.place) -> i32
    %3 = loop.binary add %1, %2 : i32
    loop.yield %3 : i32
  }
}
