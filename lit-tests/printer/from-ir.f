! Fixed form printed from its operations: a shared DO label is split, and lines end by column 72.
! RUN: split-file %s %t
! RUN: pcc --target=serial --print=ir --emit=source %t/in.f | diff - %t/out.f

!--- in.f
      SUBROUTINE S(A,N)
      REAL A(N,N)
C     Both loops end at one label.
      DO 10 J=2,N-1
         DO 10 I=2,N-1
            IF(A(I,J).LT.0) GOTO 10
            A(I,J)=(A(I-1,J)+A(I+1,J)+A(I,J-1)+A(I,J+1))*0.25+A(1,1)
   10 CONTINUE
      END
!--- out.f
      SUBROUTINE S(A,N)
      REAL A(N,N)
C     Both loops end at one label.
      DO J = 2, N - 1
         DO I = 2, N - 1
            IF (A(I, J) < 0) GO TO 10
            A(I, J) = (A(I - 1, J) + A(I + 1, J) + A(I, J - 1) +
     &          A(I, J + 1))*0.25 + A(1, 1)
   10    CONTINUE
         END DO
      END DO
      END
