C     Results of loops, input, and the end of the job, in fixed form.
      PROGRAM RESULT
      IMPLICIT NONE
      INTEGER N, I, K, LOC, LAST, BITS, BINS(4), TABLE(3,4), T1, T2
      DOUBLE PRECISION A(40), B(80), BEST, PROD, SUMS(4), R
      COMPLEX Z
      LOGICAL ANYBIG
      CHARACTER*8 WORD
      TABLE = 0
      READ (*,*) N, WORD, TABLE(2,:)
      CALL SYSTEM_CLOCK(T1)
      CALL RANDOM_NUMBER(R)
      DO 10 I = 1, N
         A(I) = MOD(I*7, 5) + INT(R)
   10 CONTINUE
      BEST = -1
      LOC = 0
      DO 20 I = N, 1, -1
         IF (A(I) .GT. BEST) THEN
            BEST = A(I)
            LOC = I
         END IF
   20 CONTINUE
      PRINT *, BEST, LOC, I
      PROD = 3
      BITS = 5
      Z = (1, 2)
      ANYBIG = .FALSE.
      LAST = -1
      DO 30 I = 1, N
         PROD = PROD*(1 + MOD(I, 2))
         BITS = IEOR(BITS, I*TABLE(2,1 + MOD(I, 4)))
         Z = Z + CMPLX(I, A(I))
         ANYBIG = ANYBIG .OR. A(I) .GT. 3
         IF (A(I) .EQ. 2) LAST = I
   30 CONTINUE
      PRINT *, PROD, BITS, Z, ANYBIG, LAST
      BINS = 1
      SUMS = 2
      DO 40 I = 1, N
         BINS(1 + MOD(I*I, 4)) = BINS(1 + MOD(I*I, 4)) + 1
         SUMS(1 + MOD(I, 4)) = SUMS(1 + MOD(I, 4)) + A(I)
   40 CONTINUE
      PRINT *, BINS, SUMS
      K = 1
      DO 45 I = N, 1, -1
         K = MOD(3*K + INT(A(I)), 101)
         A(I) = A(I) + K
   45 CONTINUE
      PRINT *, K
      K = 3
      DO 50 I = 1, N
         K = K + 1
         B(K) = A(I) + LEN_TRIM(WORD)
   50 CONTINUE
      PRINT *, K, (B(I), I = 4, K), TWICE(N)
      CALL SYSTEM_CLOCK(T2)
      READ (*,*,END=60) N
      PRINT *, 'NOT REACHED'
   60 IF (T2 .GE. T1) STOP 7
      CONTAINS
      INTEGER FUNCTION TWICE(M)
      INTEGER M
      TWICE = 2*M
      END FUNCTION
      END
