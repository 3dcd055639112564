C     K has no declaration, and the new code is the first to name it.
      SUBROUTINE COUNTS(M)
      DOUBLE PRECISION A(30,30), W(30)
      A = 1
      DO 40 IT = 1, 3
         K = 0
         DO 30 J = 1, M
            K = K + 1
   30    W(K) = A(J,IT) + IT
   40 CONTINUE
      PRINT *, W(3), K
      END
