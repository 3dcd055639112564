! Modules come in any order of files, or from earlier runs, and have one symbol for each variable.
! RUN: rm -rf %t && split-file %s %t && cd %t
! RUN: pcc --target=serial --emit=mlir main.f90 body.f90 state.f90 | FileCheck %s
! RUN: ls | FileCheck %s --check-prefix=CLEAN --implicit-check-not=.mod
! RUN: not pcc --target=serial main.f90 2>&1 | FileCheck %s --check-prefix=MISSING
! RUN: not pcc --target=serial egg.f90 hen.f90 2>&1 | FileCheck %s --check-prefix=CYCLE
! RUN: pcc --target=serial -c state.f90 && pcc --target=serial -c body.f90 && pcc --target=serial -c main.f90
! RUN: pcc --target=serial main.o body.o state.o -o main && ./main | FileCheck %s --check-prefix=OUTPUT

! CHECK:     loop.var @state.total : i32 storage "static" initial
! CHECK-NOT: loop.var @state.total
! CHECK:     loop.proc @MAIN__() {{.*}} imports {{\[\[}}@state.total, "sum"]]
! CHECK:       loop.call @state.bump
! CHECK:     loop.proc @state.bump() {{.*}} imports [@state.total]

! CLEAN: state.f90
! MISSING: module `state` is in none of the input files
! MISSING-NEXT: main.f90:1:5
! CYCLE: module `egg` is in a file that needs this one compiled first
! OUTPUT: 42

!--- main.f90
use state, sum => total
call bump
print *, sum
end
!--- body.f90
submodule (state) body
contains
  module procedure bump
    total = total + 1
  end procedure
end submodule
!--- state.f90
module state
  integer :: total = 41
  interface
    module subroutine bump
    end subroutine
  end interface
end module
!--- egg.f90
module egg
  use hen
end module
!--- hen.f90
module hen
  use egg
end module
