! An automatic array is announced on the way in, and released on every way out.
! RUN: pcc %s --communication=runtime --emit=source | grep -v '^ *!' | FileCheck %s

! CHECK-LABEL: subroutine smooth
! CHECK:       call pcc_enter(work,
! CHECK:       call pcc_leave(work)
! CHECK-NEXT:  return
! CHECK:       call pcc_leave(work)
! CHECK-NEXT:  end subroutine
subroutine smooth(a, n)
  real :: a(n), work(n)
  do i = 1, n
    work(i) = sqrt(a(i))
  end do
  if (n < 3) return
  do i = 2, n
    a(i) = work(i - 1)
  end do
end subroutine

program main
  real :: a(100000)
  read *, n, a
  call smooth(a, n)
  print *, a
end
