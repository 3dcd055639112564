! Each task is timed, and a merged one also as a whole.
! RUN: pcc %s --profile-generate='my times' --emit=source | FileCheck %s

! CHECK:      {{^ *}}call pcc_start_alone()
! CHECK-NEXT: call pcc_time_tasks('my times', 'pcc-task-profile 1 {{[0-9a-f]+}}')
! CHECK:      call pcc_start_clock()
! CHECK-NEXT: call pcc_start_clock()
! CHECK-NEXT: do i = 1, n
! CHECK:      call pcc_stop_clock('clocks.f90:17:3', pcc_work1)
! CHECK-NEXT: call pcc_start_clock()
! CHECK-NEXT: x = 2*x
! CHECK-NEXT: call pcc_stop_clock('clocks.f90:20:3', pcc_work2)
! CHECK-NEXT: call pcc_stop_clock('clocks.f90:17:3+2', pcc_work4)

program main
  read *, n, x, y
  do i = 1, n
    x = cos(x)
  end do
  x = 2*x
  do i = 1, n
    y = sin(y)
  end do
  print *, x, y
end program
