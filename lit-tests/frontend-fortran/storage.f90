! COMMON and EQUIVALENCE overlay blocks at gfortran's offsets; the rest is static, automatic or a reference.
! RUN: pcc --target=serial --emit=mlir %s | FileCheck %s
! RUN: pcc --target=serial --emit=mlir -fno-automatic -fno-underscoring -fdefault-integer-8 %s \
! RUN:   | FileCheck %s --check-prefix=FLAGS

subroutine s(n, a, v)
  integer, value :: v
  real :: a(0:n, *), work(n)
  double precision :: d(2)
  integer :: calls = 7
  real :: x(4), y
  common /pool/ m, d // blank
  equivalence (d(2), tail), (x(3), y)
end

! CHECK-DAG: loop.var @s.n : i32 in @s_ storage "reference"
! CHECK-DAG: loop.var @s.v : i32 in @s_ {
! CHECK-DAG: loop.var @s.a : !loop.array<f32[?, ? from 1]> in @s_ storage "reference" bounds
! CHECK-DAG: loop.var @s.work : !loop.array<f32[? from 1]> in @s_ bounds
! CHECK-DAG: loop.var @s.calls : i32 in @s_ storage "static" initial
! CHECK-DAG: loop.var @s.d {{.*}} block = "pool_", offset = 8}
! CHECK-DAG: loop.var @s.tail {{.*}} block = "pool_", offset = 16}
! CHECK-DAG: loop.var @s.blank {{.*}} block = "__BLNK__", offset = 0}
! CHECK-DAG: loop.var @s.y {{.*}}automatic, block = "s.x.equivalence", offset = 8}

! FLAGS-DAG: loop.var @s.m : i64 in @s {{.*}} block = "pool", offset = 0}
! FLAGS-DAG: loop.var @s.work : !loop.array<f32[? from 1]> in @s bounds
! FLAGS-DAG: loop.var @s.y {{.*}}automatic = false
