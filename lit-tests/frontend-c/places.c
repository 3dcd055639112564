// RUN: pcc --target=serial --emit=mlir %s | FileCheck %s

// The members of an anonymous member are the record's own, at their true offsets.
// CHECK:      loop.record @struct.cell bytes 32
// CHECK-NEXT:   loop.field "tag" : i8 offset 0
// CHECK-NEXT:   loop.field "x" : f64 offset 8
// CHECK-NEXT:   loop.field "y" : f64 offset 16
// CHECK-NEXT:   loop.field "bits" : ui32{{$}}
struct cell { char tag; struct { double x, y; }; unsigned bits : 3; };

// CHECK: loop.var @grid : !loop.array<!loop.array<f32[8]>[4]>
float grid[4][8];

// An array parameter is a pointer, and so is a variable of its type.
// CHECK: loop.var @pointers.a : !loop.ptr<!loop.array<f64[8]>>
// CHECK: loop.var @pointers.same : !loop.ptr<!loop.array<f64[8]>>

// CHECK-LABEL: loop.proc @arrays
// CHECK:      [[GRID:%.*]] = loop.ref @grid
// CHECK:      [[ROW:%.*]] = loop.index [[GRID]]
// CHECK:      [[ELEMENT:%.*]] = loop.index [[ROW]]
// CHECK:      [[WIDE:%.*]] = loop.convert {{.*}} : i32 to f32
// CHECK-NEXT: loop.store [[WIDE]] to [[ELEMENT]] with add
void arrays(int i) { grid[i][2] += i; }

// CHECK-LABEL: loop.proc @pointers
// CHECK:      loop.assign
// CHECK:      [[ROW:%.*]] = loop.deref %{{.*}}[%
// CHECK:      loop.index [[ROW]]
// CHECK:      [[CELL:%.*]] = loop.deref
// CHECK-NEXT: loop.member "y" of [[CELL]] : f64
void pointers(double a[4][8], struct cell *p) {
  __typeof__(a) same = a;
  same[1][2] = p->y;
}

int main(void) {}
