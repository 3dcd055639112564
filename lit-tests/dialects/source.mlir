// What ties operations to their source survives a trip through text.
// RUN: pcc %s --pass-pipeline='builtin.module()' | FileCheck %s

loop.file @a.c "src/a.c" bytes "void f() { ; }\FF"
loop.file @a.h "src/a.h" included_at [@a.c, [0, 4]] bytes hex "3B"

// CHECK: loop.proc @f() {
loop.proc @f {
  // CHECK-NEXT: loop.inert ";" {at = loc("a.c":1:12), origin = array<i64: 11, 12, 10, -5>}
  loop.inert ";" {at = loc("a.c":1:12), origin = array<i64: 11, 12, 10, -5>}
  // A statement inherits its position.
  // CHECK-NEXT: loop.inert ";" {origin = [@a.h, array<i64: 0, 1, 0, 7>]}
  loop.inert ";" {origin = [@a.h, array<i64: 0, 1, 0, 7>]}
// CHECK-NEXT: } {at = loc("a.c":1:1), body_span = array<i64: 10, 13, 12, 0>}
} {at = loc("a.c":1:1), body_span = array<i64: 10, 13, 12, 0>}

// With no position to inherit, it has the one that it has here.
loop.proc @g {
  // CHECK: loop.return {at = loc("{{.*}}source.mlir":[[@LINE+1]]:3)}
  loop.return
}

// CHECK:      loop.file @a.c "src/a.c" bytes hex "766F6964206628{{.*}}7DFF"
// CHECK-NEXT: loop.file @a.h "src/a.h" included_at [@a.c, [0, 4]] bytes hex "3B"
