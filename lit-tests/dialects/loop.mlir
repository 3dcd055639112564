// The syntax of the loop dialect, which a second trip through text leaves unchanged.
// RUN: pcc %s --pass-pipeline='builtin.module()' -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: pcc %t.mlir --pass-pipeline='builtin.module()' | diff - %t.mlir

// CHECK: module attributes {loop.version = 1 : i64}

// CHECK:      loop.record @cell bytes 16 {
// CHECK-NEXT:   loop.field "mass" : f64 offset 0
// CHECK-NEXT:   loop.field "next" : !loop.ptr<!loop.record<@cell>> offset 8
loop.record @cell bytes 16 {
  loop.field "mass" : f64 offset 0
  loop.field "next" : !loop.ptr<!loop.record<@cell>> offset 8
}

// CHECK: loop.var @grid.u : !loop.allocatable<!loop.array<f64[? from ?, 10 from 1]>> storage "static"
loop.var @grid.u : !loop.allocatable<!loop.array<f64[? from ?, 10 from 1]>> storage "static"
// CHECK: loop.var @step.w : complex<f32> in @step_ storage {overlay = {automatic = false, block = "work_", offset = 8}}
loop.var @step.w : complex<f32> in @step_ storage {overlay = {block = "work_", offset = 8, automatic = false}}
// CHECK: loop.var @step.title : !loop.char<8> in @step_ storage "reference" flags {optional}
loop.var @step.title : !loop.char<8> in @step_ storage "reference" flags {optional}
// What is the default is not printed.
// CHECK: loop.var @step.i : i32 in @step_ {at
loop.var @step.i as "i" : i32 in @step_ storage "automatic"
loop.var @sum.p : !loop.ptr<!loop.record<@cell>> in @sum
loop.var @sum.s : f64 in @sum

// CHECK-LABEL: loop.proc @sum(@sum.p) {
loop.proc @sum(@sum.p) {
  // CHECK: loop.declarator @sum.s = %{{.+}} : f64
  loop.declare {
    %0 = loop.int 0 : i32
    %1 = loop.convert %0 : i32 to f64
    loop.declarator @sum.s = %1 : f64
  }
  // CHECK: loop.while condition {
  loop.while condition {
    %p = loop.ref @sum.p
    %0 = loop.load %p : !loop.ptr<!loop.record<@cell>>
    loop.yield %0 : !loop.ptr<!loop.record<@cell>>
  } do {
    // CHECK:      loop.assign {
    // CHECK-NEXT:   %[[S:.+]] = loop.ref @sum.s
    // CHECK:        %[[CELL:.+]] = loop.deref %{{.+}} : !loop.ptr<!loop.record<@cell>> -> !loop.record<@cell>
    // CHECK-NEXT:   %[[MASS:.+]] = loop.member "mass" of %[[CELL]] : f64
    // CHECK-NEXT:   %[[VALUE:.+]] = loop.load %[[MASS]] : f64
    // CHECK-NEXT:   loop.store %[[VALUE]] to %[[S]] with add : f64
    loop.assign {
      %s = loop.ref @sum.s
      %p = loop.ref @sum.p
      %0 = loop.load %p : !loop.ptr<!loop.record<@cell>>
      %1 = loop.deref %0 : !loop.ptr<!loop.record<@cell>> -> !loop.record<@cell>
      %2 = loop.member "mass" of %1 : f64
      %3 = loop.load %2 : f64
      loop.store %3 to %s with add : f64
    }
    // CHECK: loop.opaque "inline assembly" text "asm(\22\22);" writes [@sum.p] jumps
    loop.opaque "inline assembly" text "asm(\"\");" writes [@sum.p] jumps
  }
}

// CHECK-LABEL: loop.proc @step_(@step.title) language free_fortran imports {{\[\[}}@grid.u, "v"]] {
loop.proc @step_(@step.title) language free_fortran imports [[@grid.u, "v"]] {
  // CHECK: loop.for @step.i counted facts {verdict = {class = "parallel", roles = [{is = "private", of = "w"}]}} range {
  loop.for @step.i counted facts {verdict = {class = "parallel", roles = [{of = "w", is = "private"}]}} range {
    %one = loop.int 1 : i32
    %ten = loop.int 10 : i32
    %n = loop.named "n" = %ten : i32
    loop.yield %one, %n, %one : i32, i32, i32
  } do {
    // CHECK: loop.binary gt %{{.+}}, %{{.+}} : (i32, i32) -> !loop.logical<4>
    // CHECK: } then {
    // CHECK-NEXT: loop.break
    loop.if {
      %i = loop.ref @step.i
      %0 = loop.load %i : i32
      %1 = loop.int 5 : i32
      %2 = loop.binary gt %0, %1 : (i32, i32) -> !loop.logical<4>
      loop.yield %2 : !loop.logical<4>
    } then {
      loop.break
    }
    // CHECK:      %[[ARG:.+]] = loop.arg 1 as "z" = %{{.+}} : !loop.place
    // CHECK-NEXT: loop.call @scale_(%[[ARG]]) : (!loop.part) -> none
    loop.eval {
      %w = loop.ref @step.w
      %0 = loop.arg 1 as "z" = %w : !loop.place
      %1 = loop.call @scale_(%0) : (!loop.part) -> none
      loop.yield %1 : none
    }
  }
  // CHECK:      loop.io write {
  // CHECK-NEXT:   loop.specifier "unit" star
  // CHECK-NEXT:   loop.specifier "fmt" format to "100"
  // CHECK:        %[[RANGE:.+]] = loop.range to %{{.+}} : i32
  // CHECK-NEXT:   loop.substring %{{.+}}[%[[RANGE]]] : !loop.char<3>
  loop.io write {
    loop.specifier "unit" star
    loop.specifier "fmt" format to "100"
  } items {
    %title = loop.ref @step.title
    %0 = loop.int 3 : i32
    %1 = loop.range to %0 : i32
    %2 = loop.substring %title[%1] : !loop.char<3>
    %3 = loop.load %2 : !loop.char<3>
    loop.yield %3 : !loop.char<3>
  }
}
