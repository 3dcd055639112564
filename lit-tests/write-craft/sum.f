C RUN: pcc %s --target=craft --emit=source | FileCheck %s
C CHECK:      {{^CDIR\$}} SHARED A(:BLOCK)
C CHECK-NEXT: {{^ +}}X = 0.0
C CHECK-NEXT: {{^ +}}X = X + SUM(A)
C CHECK-NEXT: {{^CDIR\$}} MASTER
C CHECK-NEXT: {{^ +}}PRINT *, X
C CHECK-NEXT: {{^CDIR\$}} END MASTER
      PARAMETER (N = 100000)
      REAL A(N)
      X = 0.0
      DO I = 1, N
        X = X + A(I)
      END DO
      PRINT *, X
      END
