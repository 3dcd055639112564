! Only types of plain components have a layout. Procedures bound to a type can run without being named.
! RUN: pcc --target=serial --emit=mlir %s | FileCheck %s

module m
  type base
    integer(1) :: tag
    real(8) :: mass
    integer(2) :: id
  end type
  type, extends(base) :: body
    complex :: z(2)
  end type
  type list
    real, allocatable :: items(:)
  contains
    final :: release
  end type
  type(body) :: b
  type(list) :: l
contains
  subroutine release(it)
    type(list) :: it
  end subroutine
end module

! CHECK:      loop.record @m.body bytes 40
! CHECK-NEXT:   loop.field "tag" : i8 offset 0
! CHECK-NEXT:   loop.field "mass" : f64 offset 8
! CHECK-NEXT:   loop.field "id" : i16 offset 16
! CHECK-NEXT:   loop.field "base" : !loop.record<@m.base> offset 0
! CHECK-NEXT:   loop.field "z" : {{.*}} offset 24
! CHECK:      loop.record @m.list {
! CHECK-NOT:    offset
! CHECK:      loop.proc @m.release({{.*}} flags {called_implicitly}
