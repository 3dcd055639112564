! Fortran's rule against aliased arguments is not trusted, and shared storage is compared by its bytes.
! RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

! CHECK-LABEL: loop in copy is parallel if a run-time test passes
! CHECK-NEXT:  test: `from` and `to` do not overlap
subroutine copy(to, from, n)
  real :: to(n), from(n)
  do i = 1, n
    to(i) = from(i)
  end do
end

program main
  real :: a(101), shifted(100), x(100), y(100)
  equivalence (shifted(1), a(2))
  common /pair/ x, y
  call copy(a(2), a, 100)

  ! CHECK: :[[@LINE+1]]: loop in main is serial
  do i = 1, 100
    shifted(i) = a(i)
  end do

  ! CHECK: :[[@LINE+1]]: loop in main is parallel{{$}}
  do i = 1, 100
    x(i) = y(101 - i)
  end do
  print *, a, x
end
