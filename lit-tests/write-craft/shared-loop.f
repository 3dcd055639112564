C RUN: pcc %s --target=craft --emit=source | FileCheck %s
C The loop runs on Y, which it accesses most.
C CHECK:      {{^CDIR\$}} SHARED X(:BLOCK), Y(:BLOCK)
C CHECK-NEXT: {{^CDIR\$}} DOSHARED (I) ON Y(I)
C CHECK-NEXT: {{^ +}}DO I = 1, N
C CHECK-NEXT: {{^ +}}X(I) = Y(I)**4
      PARAMETER (N = 100000)
      REAL X(N), Y(N)
      DO I = 1, N
        X(I) = Y(I)**4
        Y(I) = A*X(I) + Y(I)
      END DO
      END
