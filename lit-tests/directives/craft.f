C RUN: pcc %s %report | FileCheck %s
C RUN: pcc %s --target=serial --emit=source | FileCheck %s --check-prefix=ONE
      PROGRAM OLD
      PARAMETER (N = 100000)
      REAL A(N), B(N)
      INTEGER LOCK, READY, K(N)
CDIR$ GEOMETRY G(:BLOCK)
CDIR$ SHARED A(G), B(:BLOCK),
CDIR$&       S, LOCK, READY
CDIR$ MASTER
      READ *, A, K
      S = 0
C ONE: {{^ +}}READY = 1
      CALL SET_EVENT(READY)
CDIR$ END MASTER
C ONE: {{^ +}}IF (READY == 0) ERROR STOP
      CALL WAIT_EVENT(READY)

C CHECK: :[[@LINE+3]]: loop in old is parallel{{.*}}, partitioned
CDIR$ IVDEP
CDIR$ DO SHARED (I) ON A(I)
      DO 10 I = 1, N
   10 B(K(I)) = A(I)

C CHECK: :[[@LINE+3]]: loop in old is parallel{{.*}}, partitioned
C CHECK-NEXT: sum: s
CDIR$ DOSHARED (I) ON B(I)
      DO I = 1, N
        CALL SET_LOCK(LOCK)
        S = S + B(I)
        CALL CLEAR_LOCK(LOCK)
      END DO

C Iterations that take turns are not independent.
C CHECK: :[[@LINE+2]]: loop in old is serial
CDIR$ DOSHARED (I) ON A(I)
      DO I = 1, N
CDIR$ CRITICAL
        B(K(I)) = 2 * B(K(I)) + A(I)
CDIR$ END CRITICAL
      END DO
CDIR$ BARRIER

C CHECK: :[[@LINE+2]]: loop in old is parallel
C CHECK-NEXT: [not-shared]
      DO I = 1, N
        A(I) = 0
      END DO
C ONE: {{^ +}}IF (0 == 0) PRINT *, 1, S, A, B
      IF (MY_PE() .EQ. 0) PRINT *, N$PES, S, A, B
      END
