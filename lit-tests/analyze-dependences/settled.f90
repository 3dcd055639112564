! A static integer that is set for good while the program starts is known to the procedures that run later.
! RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

module grid
  integer :: n, half, gap, late
  real :: a(2000)
contains
  subroutine set_up
    read *, n
    half = n + 1
    gap = n + 1
  end subroutine

  ! CHECK-LABEL: loop in mirror is parallel{{$}}
  subroutine mirror
    do i = 1, n
      a(half + i) = a(i)
    end do
  end subroutine

  ! CHECK-LABEL: loop in set_again is serial
  subroutine set_again
    do i = 1, n
      a(gap + i) = a(i)
    end do
  end subroutine

  ! CHECK-LABEL: loop in too_early is serial
  subroutine too_early
    do i = 1, n
      a(late + i) = a(i)
    end do
  end subroutine
end module

program main
  use grid
  call set_up
  call too_early
  late = n + 1
  call too_early
  call mirror
  if (n > 10) gap = 1
  call set_again
  print *, a(n)
end program
