C     Labelled loops, logical IFs and card-image layout.
      PROGRAM LABELS
      INTEGER I, J, K, N, A(4,4), MOD
      PARAMETER (N = 4)
      CHARACTER*90 LONG
      TWICE(X) = 2.0*X
      K = 0                                                             LAB00070
      MOD = 3
C     Two loops end at one assignment.
      DO 10 I = 1, N
      DO 10 J = 1, N
   10 A(I,J) = I + 10*J                                                 LAB00120
      DO 20, I = 1, N
         DO 20 J = 1, N
            IF (A(I,J) .GT. 30) GO TO 20
            K = K + A(I,J)
   20 CONTINUE
      DO 30 I = 1, N
         IF (I .EQ. 2) GOTO 30
         K = K + 1
   30 IF (I .LT. 4) K = K*2
      DO 40 I = N, 1, -1
         IF (I - 2) 35, 40, 36
   35    K = K + 100
   36    K = K + 1; K = K + MOD
   40 END DO
      DO 45 WHILE (K .LT. 2000)
         K = K + 700
   45 CONTINUE
      IF (K .GT. 0)
C     A comment within a statement.
     &   LONG = 'a string that runs on    past the end of its line, and
     &has ! and '' in it'
      WRITE (*, 50) K, TWICE(1.5), LONG
   50 FORMAT (1X, 5Hit's , I6, F5.1 /
     1        1X, A)
	DO 60 I = 1, 3
	   GO TO (55, 56), I
	   K = -K
55	   K = K +
	1     1
56	   PRINT *, K
60	CONTINUE
      IF (K .GT. 0) THEN
         GO TO 70
      ELSEIF (K .LT. -5) THEN
         IF (K .LT. -6) GO TO 70
         K = 0
      ELSE
         K = 1
   70 END IF
      CALL FIRST(K)
      CALL LATER(K)
      PRINT *, K, ((A(I,J), I = 1, 2), J = 1, 2)
      END
      SUBROUTINE FIRST(K)
      K = K + 1
      ENTRY LATER(K)
      IF (K .NE. 0) GO TO 99
      K = 5
   99 END
