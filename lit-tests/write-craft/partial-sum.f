C RUN: pcc %s --target=craft --array-syntax=never --emit=source | FileCheck %s
C RUN: pcc %s --target=craft --emit=source | FileCheck %s --check-prefix=DOT
C RUN: pcc %s --target=craft --fp-model=strict %report | FileCheck %s --check-prefix=STRICT
C CHECK:      {{^CDIR\$}} SHARED A(:BLOCK), B(:BLOCK)
C CHECK-NEXT: {{^CDIR\$}} SHARED S
C CHECK-NEXT: {{^CDIR\$}} MASTER
C CHECK-NEXT: {{^ +}}S = S0
C CHECK-NEXT: {{^CDIR\$}} END MASTER
C CHECK-NEXT: {{^ +}}[[PART:[A-Z_]+]] = 0
C CHECK-NEXT: {{^CDIR\$}} DOSHARED (I) ON A(I)
C CHECK-NEXT: {{^ +}}DO I = 1, N
C CHECK-NEXT: {{^ +}}[[PART]] = [[PART]] + A(I)*B(I)
C CHECK-NEXT: {{^ +}}END DO
C CHECK-NEXT: {{^CDIR\$}} CRITICAL
C CHECK-NEXT: {{^ +}}S = S + [[PART]]
C CHECK-NEXT: {{^CDIR\$}} END CRITICAL
C CHECK-NEXT: {{^CDIR\$}} BARRIER
C DOT: {{^ +}}S = S + DOT_PRODUCT(A, B)
C STRICT: [strict-reduction]
      PARAMETER (N = 100000)
      REAL A(N), B(N)
      S = S0
      DO I = 1, N
        S = S + A(I)*B(I)
      END DO
      PRINT *, S
      END
