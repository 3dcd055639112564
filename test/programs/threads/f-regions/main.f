C     One team for many loops, overlapping arguments, and a wavefront.
      PROGRAM MAIN
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      PARAMETER (N = 30)
      DIMENSION U(N,N), V(N,N)
C$    PRINT *, 'NEVER'
      DO 10 J = 1, N
      DO 10 I = 1, N
         U(I,J) = MOD(I*J, 7)
   10 V(I,J) = 0
      DO 30 K = 1, 4
         CALL RELAX(N, U, V)
         V(K,K) = V(K,K) + K
         CALL RELAX(N, V, U)
   30 CONTINUE
      DO 40 K = 1, N
   40 U(K,1) = U(K,1) + 1
      PRINT *, K, U(4,4), U(N-1,3)
      CALL ADD(N*N - 1, U(2,1), U)
      CALL ADD(N*N, U, U)
      CALL ADD(N, U(1,2), U)
      DO 50 J = N - 1, 1, -1
      DO 50 I = 2, N
         T = U(I-1,J) + U(I,J+1)
   50 U(I,J) = U(I,J) + T/4
      PRINT *, U(N,1), U(N/2,N/2)
      END

      SUBROUTINE RELAX(N, A, B)
      DOUBLE PRECISION A(N,N), B(N,N), W
      W = 0.25D0
      DO 10 J = 2, N - 1
      DO 10 I = 2, N - 1
   10 B(I,J) = W*(A(I-1,J) + A(I+1,J) + A(I,J-1) + A(I,J+1))
      END

      SUBROUTINE ADD(N, A, B)
      DOUBLE PRECISION A(N), B(N)
      DO 10 I = 1, N
   10 A(I) = A(I) + B(I)/2
      END
