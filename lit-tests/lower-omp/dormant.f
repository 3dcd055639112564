! The source's own OpenMP was not analysed, so it must stay a comment.
! RUN: pcc --target=openmp --emit=source %s | %code | FileCheck %s
      PROGRAM MAIN
! CHECK:      {{^}}C OMP PARALLEL
! CHECK-NEXT: {{^}}C     PRINT *, 2
! CHECK-NEXT: {{^}}      PRINT *, 'C$OMP'
! CHECK-NEXT: {{^}}* OMP END PARALLEL
C$OMP PARALLEL
C$    PRINT *, 2
      PRINT *, 'C$OMP'
*$OMP END PARALLEL
      END
