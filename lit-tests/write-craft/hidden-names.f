C RUN: pcc %s --target=craft --emit=source -o %t.f
C RUN: FileCheck %s < %t.f
C RUN: mkdir -p %t.modules && gfortran -fsyntax-only -J %t.modules %t.f
C RUN: pcc %t.f --emit=source --communication=runtime | FileCheck %s --check-prefix=AGAIN
C A variable hides SUM, so its loop stays one; a constant hides MAXVAL, which gets another name.
C CHECK: {{^CDIR\$}} DOSHARED (I) ON A(I)
C CHECK: {{^ +}}TOP = MAX(TOP, INTRINSIC_MAXVAL(A))
C AGAIN: {{^ +}}module pcc_intrinsics
      PROGRAM HIDDEN
      PARAMETER (N = 100000, MAXVAL = 7)
      REAL A(N)
      READ *, A
      DO I = 1, N
        SUM = SUM + A(I)
      END DO
      DO I = 1, N
        TOP = MAX(TOP, A(I))
      END DO
      PRINT *, SUM, TOP, MAXVAL
      END
