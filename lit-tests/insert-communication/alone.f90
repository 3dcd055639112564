! This READ changes the subscript of an item that it has stored, so the item cannot be found again and shared.
! RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution,partition-loops,insert-communication \
! RUN:   --emit=mlir | FileCheck %s --implicit-check-not=dist.partition

! CHECK: mpi.init {{.*}}line = [[@LINE+4]]}, code = "unmodelled-io"
program main
  real :: a(100000)
  k = 1
  read *, a(k), k
  do i = 1, 100000
    a(i) = a(i) + k
  end do
  print *, a
end
