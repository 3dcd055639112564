! References resolve to specific procedures, under the names that the linker knows.
! RUN: pcc --target=serial --emit=mlir %s | FileCheck %s

module m
  type point
    real :: x
  contains
    procedure :: shift
  end type
  interface twice
    module procedure twice_real
  end interface
  interface operator(+)
    module procedure add
  end interface
  interface
    subroutine in_c() bind(c, name="InC")
    end subroutine
  end interface
contains
  elemental real function twice_real(x)
    real, intent(in) :: x
    twice_real = 2*x
  end function
  type(point) function add(a, b)
    type(point), intent(in) :: a, b
    add%x = a%x + b%x
  end function
  subroutine shift(p)
    class(point) :: p
  end subroutine
end module

! CHECK: loop.proc @m.twice_real({{.*}} flags {elemental, frozen}

subroutine user(p, any, callback)
  use m
  implicit none
  type(point) :: p
  class(point) :: any
  character(8) :: word
  external :: callback, flush

! CHECK-LABEL: loop.proc @user_
! CHECK: loop.call @m.twice_real
  p%x = twice(p%x)
! CHECK: loop.opaque "a defined operator" text "p + p"
! CHECK: loop.call @m.add
  p = p + p
! CHECK: loop.opaque "a type-bound call" text "call p%shift()"
! CHECK: loop.call @m.shift
  call p%shift()
! CHECK: loop.opaque {{.*}} writes [@user.any] calls_indirectly
  call any%shift()
! CHECK: loop.call_indirect
  call callback
! CHECK: loop.call @InC
  call in_c
! CHECK: loop.call @flush_
  call flush(6)

! Flang lacks these two, and gfortran has the last word.
! CHECK: loop.intrinsic elemental "iargc"() : () -> i32
! CHECK: loop.call @intrinsic.getarg
  call getarg(iargc(), word)
end
