C     Gaussian elimination by columns, with shared labels.
      SUBROUTINE FACTOR(A, LDA, N)
      DOUBLE PRECISION A(LDA, *)
      DO 20 K = 1, N - 1
         DO 10 I = K + 1, N
            A(I, K) = A(I, K)/A(K, K)
   10    CONTINUE
         DO 20 J = K + 1, N
            DO 20 I = K + 1, N
               A(I, J) = A(I, J) - A(I, K)*A(K, J)
   20 CONTINUE
      END
