! One loop reads a neighbour's plane. It is fetched once, and the first loop and the last need nothing.
! RUN: pcc %s --parallelize=always --locality=never --communication=runtime --emit=mlir -o %t.mlir
! RUN: pcc %t.mlir --pass-pipeline=resolve-communication --verify-each -o %t.resolved.mlir
! RUN: grep -v 'loop.file' %t.resolved.mlir | grep 'mpi[.]\(resol\|planes\|measure\)' | FileCheck %s
!
! The pass changes nothing the second time, and the pipeline can be cut after it.
! RUN: pcc %t.resolved.mlir --pass-pipeline=resolve-communication | diff - %t.resolved.mlir
! RUN: pcc %t.resolved.mlir --emit=source --locality=never -o %t.resumed
! RUN: pcc %s --parallelize=always --locality=never --emit=source | diff - %t.resumed

! CHECK: mpi.resolution{{$}}
! CHECK-NEXT: mpi.resolved blocks 1
! CHECK-NEXT: mpi.resolved blocks 1
! CHECK-NEXT: mpi.planes halo "u" family {{[0-9]}} blocks 1 array
! CHECK-NEXT: mpi.resolved blocks 1
! CHECK-NOT: mpi
program shift
  real(8) :: u(0:49, 0:49), rhs(0:49, 0:49), total
  integer :: i, j
  do i = 0, 49
    do j = 0, 49
      u(j, i) = i + j
      rhs(j, i) = 0
    end do
  end do
  do i = 2, 49
    do j = 2, 49
      rhs(j, i) = u(j - 1, i - 1)
    end do
  end do
  total = 0
  do i = 2, 49
    do j = 2, 49
      total = total + rhs(j, i)*u(j - 1, i - 1)
    end do
  end do
  print *, total
end program
