C     TASKS THAT SHARE LOOP INDICES, COMMON SCRATCH AND LABELS.
      PROGRAM MAIN
      DOUBLE PRECISION A(400), B(400), S, T, P, Q, WORK
      CHARACTER*8 WORD
      COMMON /SCR/ WORK(400)
      N = 400
      A(1) = 1
      B(1) = 2
      DO 10 I = 2, N
         T = A(I-1)/3
   10 A(I) = T + 1
      DO 20 I = 2, N
         T = B(I-1)/5
         B(I) = T + I
   20 CONTINUE
      CALL FOLD(A, N, P)
      CALL FOLD(B, N, Q)
      WRITE (WORD, '(I8)') N
      DO 30 J = 1, N
         IF (B(J) .GT. 100) GO TO 40
   30 CONTINUE
   40 S = 0
      DO 50 K = 1, J
   50 S = S/2 + A(K)
      CALL MAYBE(.FALSE., 1D0, P)
      CALL MAYBE(.TRUE., Q, P)
      S = S + FINAL(A, N)
      WRITE (*, 60) P, Q, S, J, K, WORD
   60 FORMAT (3F16.6, 2I5, A)
      END

      SUBROUTINE FOLD(V, N, R)
      DOUBLE PRECISION V(N), R, WORK
      COMMON /SCR/ WORK(400)
      DO 10 I = 1, N
   10 WORK(I) = V(I)**2
      R = 0
      DO 20 I = 1, N
   20 R = R/2 + WORK(I)
      END

      SUBROUTINE MAYBE(SETS, X, Y)
      LOGICAL SETS
      DOUBLE PRECISION X, Y
      IF (SETS) X = X + 1
      Y = Y*2
      END

C     NO STATEMENT READS THE RESULT, WHICH A TASK AND A LOOP SET.
      FUNCTION FINAL(V, N)
      DOUBLE PRECISION V(N)
      V(1) = 3
      DO 10 I = 2, N
   10 FINAL = V(I) + I
      END
