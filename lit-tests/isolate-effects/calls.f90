! Calls leave the statements that only rank 0 will run, and clock readings leave expressions.
! RUN: pcc %s --target=serial --emit=mlir | pcc - --pass-pipeline=isolate-effects --emit=source \
! RUN:   | grep -v '^ *!' | FileCheck %s

subroutine report(a, unit, start)
  real :: a(100), norm
  integer :: unit

  ! CHECK:      [[FIRST:[a-z_0-9]+]] = norm(a, 1)
  ! CHECK-NEXT: [[SECOND:[a-z_0-9]+]] = norm(a, 2)
  ! CHECK-NEXT: write (unit, *) [[FIRST]], [[SECOND]]
  write (unit, *) norm(a, 1), norm(a, 2)

  ! CHECK:      [[NOW:[a-z_0-9]+]] = second()
  ! CHECK-NEXT: start = [[NOW]] - start
  start = second() - start

  ! All ranks can run a plain PRINT, and a lone clock reading is a statement already.
  ! CHECK-NOT:  = norm
  ! CHECK:      print *, norm(a, 3)
  ! CHECK-NEXT: start = second()
  print *, norm(a, 3)
  start = second()

  ! This call depends on the implied loop.
  ! CHECK-NOT: = norm
  ! CHECK:     write (unit, *) (norm(a, k), k = 1, 3)
  write (unit, *) (norm(a, k), k = 1, 3)
end
