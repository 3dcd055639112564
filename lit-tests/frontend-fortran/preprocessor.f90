! The program is the one that gfortran sees. Statements that share an INCLUDE line or a macro form a group.
! RUN: rm -rf %t && split-file %s %t && cd %t
! RUN: pcc --target=serial --emit=mlir -DSTEP=3 -fopenmp main.F90 | FileCheck %s --implicit-check-not=loop.stop
! RUN: pcc --target=serial --emit=source -DSTEP=3 main.F90 | diff - main.F90
! RUN: pcc --target=serial --print=ir -DSTEP=3 main.F90 -o main && ./main | FileCheck %s --check-prefix=OUTPUT
! RUN: not pcc --target=serial -nocpp main.F90 2>&1 | FileCheck %s --check-prefix=OFF

! CHECK:      loop.proc @MAIN__
! CHECK-NEXT:   loop.group
! CHECK:        loop.group
! CHECK-NEXT:     loop.for
! CHECK:          loc("main.F90.add.inc":1:1)
! OUTPUT: 16 a\b
! OFF: add -cpp

!--- main.F90
#define RESET(a, b) a = STEP; b = 1
#define SQUARE(x) ((x)*(x))
program main
  RESET(k, n)
#if defined(_OPENMP) || !defined(__GFORTRAN__)
  stop
#endif
  !$ stop
  include 'add.inc'
  n = SQUARE(n)
  print '(i0, 1x, a)', n, 'a\b'
end program
!--- add.inc
do i = 1, k
  n = n + 1
end do
