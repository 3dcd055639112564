! A loop keeps its order for what the language does behind its statements.
! RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s
module objects
  type guard
    integer :: level
  contains
    final :: leave
  end type
contains
  subroutine leave(g)
    type(guard) :: g
    print *, g%level
  end subroutine

  subroutine guarded(x)
    type(guard) :: g
    g%level = x
  end subroutine

  ! CHECK-LABEL: loop in finalizes is serial
  ! CHECK-NEXT:  leave{{.*}}[hidden-state]
  subroutine finalizes(a)
    real :: a(99)
    do i = 1, 99
      call guarded(a(i))
    end do
  end subroutine

  ! CHECK-LABEL: loop in adds is serial
  ! CHECK-NEXT:  it may write `total`, for which some call passes a constant{{.*}}[may-be-constant]
  subroutine adds(a, total)
    real :: a(99)
    do i = 1, 99
      if (a(i) > 0) total = total + a(i)
    end do
  end subroutine
end module

program main
  use objects
  real :: a(99) = 0
  call finalizes(a)
  call adds(a, 0.0)
end program
