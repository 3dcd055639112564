C RUN: pcc %s --target=craft --emit=source | FileCheck %s
C RUN: pcc %s --target=craft --notation=hpf --emit=source | FileCheck %s --check-prefix=HPF
C The product outweighs the loop that fills its factors, which must follow its three distributions.
C CHECK:      {{^CDIR\$}} SHARED A(:BLOCK,:)
C CHECK-NEXT: {{^CDIR\$}} SHARED B(:,:BLOCK)
C CHECK-NEXT: {{^CDIR\$}} SHARED C(:BLOCK,:BLOCK)
C CHECK-NEXT: {{^CDIR\$}} DOSHARED (J, I) ON A(I, J)
C CHECK:      {{^CDIR\$}} DOSHARED (K, I) ON C(I, K)
C CHECK-NEXT: {{^ +}}DO K = 1, N

C HPF:      {{^CHPF\$}} DISTRIBUTE A(BLOCK,*)
C HPF-NEXT: {{^CHPF\$}} DISTRIBUTE B(*,BLOCK)
C HPF-NEXT: {{^CHPF\$}} DISTRIBUTE C(BLOCK,BLOCK)
C HPF:      {{^CHPF\$}} INDEPENDENT, NEW(I, J){{$}}
C HPF-NEXT: {{^ +}}DO K = 1, N
C HPF-NEXT: {{^CHPF\$}} INDEPENDENT, NEW(J), ON HOME(C(I, K))
      PARAMETER (L = 300, M = 200, N = 400)
      REAL A(L,M), B(M,N), C(L,N)
      DO J = 1, M
        DO I = 1, L
          A(I,J) = I - J
        END DO
      END DO
      DO K = 1, N
        DO I = 1, L
          DO J = 1, M
            C(I,K) = C(I,K) + A(I,J)*B(J,K)
          END DO
        END DO
      END DO
      END
