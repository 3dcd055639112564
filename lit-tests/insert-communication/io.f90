! Rank 0 does Fortran's I/O, and the others get all that it learns.
! RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution,partition-loops,insert-communication \
! RUN:   --emit=source | grep -v '^ *!' | FileCheck %s

program main
  real :: a(100000)
  character(20) :: text
  ! CHECK: call pcc_start()
  ! CHECK-DAG: call pcc_register(a,
  ! CHECK-DAG: call pcc_share_seed()

  ! CHECK:      if (pcc_root()) then
  ! CHECK-NEXT:   read (*, *, iostat=istat) n
  ! CHECK-NEXT: end if
  ! CHECK-NEXT: call pcc_share(n)
  ! CHECK-NEXT: call pcc_share(istat)
  read (*, *, iostat=istat) n

  ! CHECK:      if (pcc_root()) then
  ! CHECK-NEXT:   read {{.*}}end={{ *}}[[LANDING:[0-9]+]]) x
  ! CHECK:      [[LANDING]]
  ! CHECK:      call pcc_share(x)
  ! CHECK-NEXT: call pcc_share([[JUMP:[a-z_0-9]+]])
  ! CHECK-NEXT: if ([[JUMP]] == 1)
  read (*, *, end=9) x

  ! CHECK:      call pcc_barrier()
  ! CHECK-NEXT: if (pcc_root()) then
  ! CHECK:        call cpu_time(start)
  ! CHECK:      call pcc_share(start)
  call cpu_time(start)

  ! Internal I/O and random numbers run on every rank.
  ! CHECK-NOT:  pcc_root
  ! CHECK:      write (text, *) n
  ! CHECK-NEXT: call random_number(x)
  write (text, *) n
  call random_number(x)
  do i = 1, n
    a(i) = x*i
  end do

  ! CHECK:      pcc_need_on_root
  ! CHECK:      if (pcc_root()) then
  ! CHECK-NEXT:   print *, a(1:n), text
  print *, a(1:n), text
9 end
