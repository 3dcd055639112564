! The classic case of a unified distribution: the second nest reads what the first wrote, one column to the left.
! RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution,partition-loops,insert-communication --emit=mlir \
! RUN:   | FileCheck %s --implicit-check-not=mpi.exchange --implicit-check-not=dist.partition
!
! The set of parallel loops, as (loop, level, offset), is L = {(first, 0, 0), (second, 0, 1)}. pcc aligns a loop
! with what it writes, so its distance from what it reads is called `shift`.
! The set of transfers, as (array, kind, dimension, direction, width), is A = {(u, halo, 2, left, 1)}.

! CHECK:      dist.template @[[COLUMNS:.+]] {
! CHECK-NEXT:   dist.align @example.u dim 2 offset 0
! CHECK-NEXT:   dist.align @example.rhs dim 2 offset 0
program example
  implicit none
  integer :: grid_points(2), i, j
  double precision :: u(0:999, 0:999), rhs(0:999, 0:999), forcing(0:999, 0:999), dt
  read *, grid_points, dt, forcing

  ! CHECK: dist.partition concurrent on [@[[COLUMNS]], 0]
  ! CHECK: loop.for @example.i {{.*}} level = 0, {{.*}} shift = 0, template = "[[COLUMNS]]"
  do i = 0, grid_points(1) - 1
    do j = 0, grid_points(2) - 1
      u(j, i) = forcing(j, i)
    end do
  end do

  ! CHECK: dist.partition concurrent on [@[[COLUMNS]], 0]
  ! CHECK: mpi.exchange "u" [{dim = 2, direction = "left", kind = "halo", width = 1}]
  ! CHECK: loop.for @example.i {{.*}} level = 0, {{.*}} shift = 1, template = "[[COLUMNS]]"
  do i = 2, grid_points(1) - 1
    do j = 2, grid_points(2) - 1
      rhs(j, i) = u(j - 1, i - 1)*dt
    end do
  end do
end program
