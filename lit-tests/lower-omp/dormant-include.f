! A header's directives are switched off in each procedure that includes it.
! RUN: pcc --target=openmp --emit=source -I %S/Inputs %s -o %t.f
! RUN: cat %t.f | %code | FileCheck %s
! RUN: gfortran -fopenmp -fsyntax-only %t.f
      PROGRAM MAIN
! CHECK:      USE OMP_LIB
! CHECK:      IMPLICIT
! CHECK:      {{^}}C OMP THREADPRIVATE
      INCLUDE 'work.h'
      CALL FILL
      S = 0
      DO I = 1, 100000
        S = S + W(I)
      END DO
      PRINT *, S
      END

! CHECK:      SUBROUTINE FILL
! CHECK:      {{^}}C OMP THREADPRIVATE
      SUBROUTINE FILL
      INCLUDE 'work.h'
      DO I = 1, 100000
        W(I) = I
      END DO
      END
