C     Loops with labels, which pcc writes more than once.
      SUBROUTINE PATHS(N)
      INTEGER D(40, 40)
      DOUBLE PRECISION U(1000), V(1000)
      DO 10 J = 1, 40
         DO 10 I = 1, 40
   10 D(I, J) = 1 + MOD(7*I + 13*J*I, 29)
      DO 40 K = 1, MIN(N, 40)
         DO 30 J = 1, 40
            DO 20 I = 1, 40
               D(I, J) = MIN(D(I, J), D(I, K) + D(K, J))
   20       CONTINUE
   30    CONTINUE
   40 CONTINUE
      CALL RELAX(U, V, MIN(N + 3, 1000))
      PRINT *, D(3, 5), D(40, 1), U(2)
      END

      SUBROUTINE RELAX(U, V, N)
      DOUBLE PRECISION U(N), V(N)
      DO 10 I = 1, N
         U(I) = I*I
   10 V(I) = 0
      DO 40 K = 1, N
         DO 20 I = 2, N - 1
   20    V(I) = 0.5D0*(U(I - 1) + U(I + 1))
         DO 30 I = 2, N - 1
            U(I) = 0.5D0*(V(N - I) + V(I + 1))
   30    CONTINUE
   40 CONTINUE
      END
