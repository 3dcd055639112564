! What Flang faults and gfortran accepts goes through, in a module too. gfortran's module files are not read.
! RUN: rm -rf %t && split-file %s %t && cd %t && echo stale > tools.mod
! RUN: pcc --target=serial --emit=mlir main.f90 tools.f90 | FileCheck %s
! RUN: rm tools.mod && pcc --target=serial --print=ir -std=legacy -w main.f90 tools.f90 old.f -o main
! RUN: ./main | FileCheck %s --check-prefix=OUTPUT

! CHECK: loop.ref @tools.count
! CHECK: loop.intrinsic elemental "dbesj0"({{.*}}) : (f64) -> f64
! OUTPUT:      1
! OUTPUT-NEXT: [Ab ]

!--- main.f90
use tools
call measure
print *, count
call old
end
!--- tools.f90
module tools
  implicit none
  integer :: count
contains
  subroutine measure
    count = iargc() + dbesj0(0d0)
  end subroutine
end module
!--- old.f
      subroutine old
      call show(4hAb  )
      end
      subroutine show(word)
      integer word
      print '(1h[, a4, 1h])', word
      end
