! Dummies and swapped pointers are expanded wherever the back end would make no temporary, or a test shows none is needed.
! RUN: pcc %s --pass-pipeline=expand-array-operations --emit=mlir | FileCheck %s

module steps
contains
  ! CHECK-LABEL: loop.proc {{.*}}dummies
  ! CHECK-NOT:   associated
  ! CHECK:       loop.for {{.*}} counted
  subroutine dummies(old, new)
    real :: old(:), new(:)
    new(2:100) = old(1:99)
  end subroutine

  ! CHECK-LABEL: loop.proc {{.*}}targets
  ! CHECK-NOT:   loop.for
  subroutine targets(old, new)
    real, target :: old(:), new(:)
    new(2:100) = old(1:99)
  end subroutine

  ! CHECK-LABEL: loop.proc {{.*}}pointers
  ! CHECK:       associated
  ! CHECK:       loop.for {{.*}} counted
  subroutine pointers(old, new)
    real, pointer :: old(:), new(:)
    new(2:100) = old(1:99)
  end subroutine
end module

program main
  use steps
  real, pointer :: a(:), b(:), spare(:)
  allocate (a(100), b(100))
  spare => a
  a => b
  b => spare
  call dummies(a, b)
  call targets(a, b)
  call pointers(a, b)
end
