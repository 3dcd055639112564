// The verdict is an attribute of the loop, and needs no source.
// RUN: pcc %s --pass-pipeline=analyze-dependences | FileCheck %s

loop.var @a : !loop.array<f64[100]> storage "static"
loop.var @shift.i : i32 in @shift

// for (i = 2; i < 100; i++) a[i] = a[i - 2];
// CHECK:      loop.for @shift.i
// CHECK-SAME:   code = "carried-dependence"
// CHECK-SAME:   class = "serial"
// CHECK-SAME:   dependences = [{kind = "flow", on = "a", sink = {{.*}}, source = {{.*}}, vector = "(2)"}]
loop.proc @shift {
  loop.for @shift.i lt range {
    %first = loop.int 2 : i32
    %limit = loop.int 100 : i32
    %step = loop.int 1 : i32
    loop.yield %first, %limit, %step : i32, i32, i32
  } do {
    loop.assign {
      %a = loop.ref @a
      %index = loop.ref @shift.i
      %i = loop.load %index : i32
      %to = loop.index %a[%i : i32] : f64
      %two = loop.int 2 : i32
      %earlier = loop.binary sub %i, %two : i32
      %from = loop.index %a[%earlier : i32] : f64
      %value = loop.load %from : f64
      loop.store %value to %to : f64
    }
  }
}
