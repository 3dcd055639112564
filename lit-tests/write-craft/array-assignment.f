C RUN: pcc %s --target=craft --emit=source | FileCheck %s
C CHECK:      {{^CDIR\$}} SHARED A(:BLOCK), B(:BLOCK), C(:BLOCK)
C CHECK-NEXT: {{^ +}}A = B + C
C CHECK-NEXT: {{^ +}}END
      PARAMETER (N = 100000)
      REAL A(N), B(N), C(N)
      DO I = 1, N
        A(I) = B(I) + C(I)
      END DO
      END
