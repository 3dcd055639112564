! Rank 0 alone reaches a STOP, and a program with nothing to divide needs no runtime either.
! RUN: split-file %s %t
! RUN: pcc %t/stops.f90 --parallelize=always --emit=source | FileCheck %s
! RUN: pcc %t/alone.f90 --emit=source 2> /dev/null | FileCheck %s --check-prefix=ALONE

! CHECK: module spmd_support
! CHECK: program stops
! CHECK: call spmd_bcast(n, storage_size(n))
! CHECK-NEXT: if (n < 1) then
! CHECK-NEXT: call spmd_finish()
! CHECK-NEXT: stop 2
! CHECK: call spmd_divide(blocks=0, first=n, last=1, step=-2)
! CHECK: total = spmd_allreduce_i32(total, MPI_SUM)
! CHECK-NEXT: i = spmd_after()
! CHECK: call spmd_finish()
! CHECK-NEXT: end program

! ALONE: call spmd_start_alone()
! ALONE-NEXT: print *, 1
! ALONE-NEXT: end

!--- stops.f90
program stops
  integer :: n, i, total
  read *, n
  if (n < 1) stop 2
  total = 0
  do i = n, 1, -2
    total = total + i
  end do
  print *, total, i
end program

!--- alone.f90
program alone
  print *, 1
end program
