! Invalid source is refused with its place and cause.
! RUN: rm -rf %t && split-file %s %t && cd %t
! RUN: not pcc syntax.f90 2>&1 | FileCheck %s --check-prefix=SYNTAX
! RUN: not pcc untyped.f90 2>&1 | FileCheck %s --check-prefix=UNTYPED
! RUN: not pcc label.f90 2>&1 | FileCheck %s --check-prefix=LABEL
! RUN: not pcc lost.f90 2>&1 | FileCheck %s --check-prefix=LOST
! RUN: not pcc -freal-4-real-8 label.f90 2>&1 | FileCheck %s --check-prefix=FLAG

! SYNTAX: Unmatched '('
! SYNTAX-NEXT: syntax.f90:1:5
! UNTYPED: No explicit type declared for 'x'
! UNTYPED-NEXT: set.inc:1:3
! LABEL: Label '10' was not found
! LABEL-NEXT: label.f90:1:1
! LOST: absent.inc
! LOST-NEXT: lost.f90:1:1
! FLAG: -freal-4-real-8 is not supported

!--- syntax.f90
x = (1
end
!--- untyped.f90
implicit none
include 'set.inc'
end
!--- set.inc
  x = 1
!--- label.f90
go to 10
end
!--- lost.f90
include 'absent.inc'
end
