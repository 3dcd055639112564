C RUN: pcc %s --target=craft --emit=source | FileCheck %s
C CHECK:      {{^CDIR\$}} SHARED A(:BLOCK), C(:BLOCK)
C CHECK-NEXT: {{^CDIR\$}} DOSHARED (I) ON C(I)
C CHECK:      {{^ +}}END DO
C CHECK-NEXT: {{^ +}}T1 = SIN(A(M))*2
C CHECK-NEXT: {{^ +}}T2 = T1 + S
      PARAMETER (M = 100000)
      REAL A(M), C(M)
      DO I = 1, M
        T1 = SIN(A(I))*2
        C(I) = T1 + C(I)/T1
      END DO
      T2 = T1 + S
      PRINT *, T2
      END
