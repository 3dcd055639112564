! RUN: pcc --target=serial --emit=mlir %s | FileCheck %s

subroutine s(a, x, i)
  integer, parameter :: n = 8
  real, allocatable :: a(:, :)
  double precision :: x
  half(k) = k*0.5

! Mixed modes are converted, but an integer exponent is not.
! CHECK-LABEL: loop.proc @s_
! CHECK: %[[I:.*]] = loop.load {{.*}} : i32
! CHECK: %[[WIDE:.*]] = loop.convert {{.*}}%[[I]] : {{.*}}f64
! CHECK: %[[TWO:.*]] = loop.int 2 : i32
! CHECK: loop.binary pow %{{.*}}, %[[TWO]] : (f64, i32) -> f64
! CHECK: loop.binary add %[[WIDE]],
  x = i + x**2

! CHECK: loop.named "n"
! CHECK: loop.binary max
! CHECK: loop.inquire {extent = 1}
! CHECK: loop.binary max
  i = max0(i, n, size(a, dim=2))

! A statement function is printed by name, and analysed as its expression.
! CHECK: loop.binary mul
! CHECK: loop.named "half(i)"
  x = half(i)

! CHECK: loop.deref
! CHECK: loop.index {{.*}} : !loop.array<f32[8 from 1]>
! CHECK: loop.index {{.*}} : !loop.strided<f32[4 from 1]>
! CHECK: loop.intrinsic "sum"
  a(1:n, i) = sum(a(i, 1:n:2))

! The index of a constructor is not the variable of that name.
! CHECK:     loop.opaque "an array constructor" text "[(i, i=1, n)]"
! CHECK-NOT: @s.i
! CHECK:     loop.store
  a(:, 1) = [(i, i=1, n)]
end
