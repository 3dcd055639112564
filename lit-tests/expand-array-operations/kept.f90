! Operations that need a temporary, or are too small to gain, stay as they are.
! RUN: pcc %s --pass-pipeline=expand-array-operations --emit=mlir | FileCheck %s --implicit-check-not='{{loop.for @[^ ]+ counted}}'

! CHECK: loop.proc
program main
  real, target :: a(100), b(100), small(3)
  real, pointer :: view(:)
  integer :: order(100)

  a(2:100) = a(1:99)
  a = a(100:1:-1)
  a = a/a(1)
  a(order) = b
  forall (i = 2:100) a(i) = a(i - 1)
  where (b(2:100) > 0) b(1:99) = 0

  view => a(1:99)
  a(2:100) = view

  a = cshift(a, 1)
  b = a + noise()
  small = 0
end
