! Array syntax has a section of its own in the report, with one entry for each statement.
! RUN: pcc %s --parallelize=always %report | FileCheck %s

! No directive can stand before one, so no remedy offers that.
! RUN: pcc %s %report | FileCheck %s --check-prefix=SMALL
! SMALL:     loops:
! SMALL:     [too-small]
! SMALL-NOT: directive
program p
  real(8) :: a(100, 100), b(100, 100), c(100)
  integer :: i
  ! CHECK: report.f90:[[@LINE+2]]: loop in p is parallel
  ! CHECK: loops: 1 parallel, 0 pipeline, 0 serial
  do i = 1, 100
    b(:, i) = i
  end do
  ! CHECK:      report.f90:[[@LINE-2]]: array operation in p is parallel{{$}}
  ! CHECK:      report.f90:[[@LINE+2]]: array operation in p is parallel, partitioned
  ! CHECK-NOT:  report.f90:[[@LINE+1]]: array operation
  a = 2 * b
  ! CHECK:      report.f90:[[@LINE+3]]: array operation in p is parallel, partitioned
  ! CHECK-NEXT: sum: its result
  ! CHECK:      array operations: 4 parallel, 0 pipeline, 0 serial; 3 partitioned
  print *, sum(a)
  c = 1
  print *, c(7)
end program
