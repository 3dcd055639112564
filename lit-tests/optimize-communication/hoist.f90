! A need leaves a loop that neither redistributes its data nor changes its subscripts.
! RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution,partition-loops,insert-communication \
! RUN:   --emit=mlir -o %t.mlir
! RUN: FileCheck %s --check-prefix=BEFORE < %t.mlir
! RUN: pcc %t.mlir --pass-pipeline=optimize-communication | FileCheck %s --implicit-check-not=dist.need

program main
  real :: a(100000), b(100000)
  do i = 1, 100000
    a(i) = i
  end do

  ! BEFORE:     loop.for @main.k
  ! BEFORE:       dist.need {
  ! BEFORE-NEXT:    mpi.exchange "a"
  ! CHECK:      dist.need {
  ! CHECK-NEXT:   mpi.exchange "a"
  ! CHECK:      loop.for @main.k
  do k = 1, 5
    x = x/2 + a(7)
    do i = 1, 100000
      b(i) = b(i)*x + 1
    end do
  end do

  ! CHECK:      loop.for @main.l
  ! CHECK:        dist.need {
  ! CHECK-NEXT:     mpi.exchange "b"
  do l = 1, 5
    x = x/2 + b(7)
    do i = 1, 100000
      b(i) = b(i)*x + 1
    end do
  end do

  ! CHECK:      loop.for @main.m
  ! CHECK:        dist.need {
  ! CHECK-NEXT:     mpi.exchange "a"
  do m = 1, 5
    x = x/2 + a(1000*m)
    do i = 1, 100000
      b(i) = b(i)*x + 1
    end do
  end do
end
