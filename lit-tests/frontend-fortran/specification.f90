! What a declaration evaluates on entry is seen by the analyses, and prints as nothing.
! RUN: pcc --target=serial --emit=mlir %s | FileCheck %s
! RUN: pcc --target=serial --emit=source %s | diff - %s

module m
contains
  pure integer function room(n)
    integer, intent(in) :: n
    room = n + 1
  end function
  subroutine s(n, width)
    integer :: n, width
    real :: work(room(n))
    character(width) :: line
    work = 0
  end subroutine
end module

! CHECK-LABEL: loop.proc @m.s
! CHECK-NEXT:  loop.opaque "a specification expression"
! CHECK:         loop.call @m.room
! CHECK:         loop.ref @m.s.width
! CHECK:       loop.assign
