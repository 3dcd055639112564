C     Jacobi relaxation in CRAFT, with a partial sum on each processor.
      PROGRAM RELAX
      PARAMETER (N = 61, M = 47)
      DOUBLE PRECISION U(N,M), V(N,M), RES, PART
CDIR$ GEOMETRY PLANE(:BLOCK, :BLOCK)
CDIR$ SHARED U(PLANE), V(PLANE), RES
CDIR$ DOSHARED (J, I) ON U(I, J)
      DO 10 J = 1, M ! expect: parallel
      DO 10 I = 1, N
        U(I,J) = MOD(I * J, 7)
   10 V(I,J) = U(I,J)
      DO ITER = 1, 4
CDIR$ MASTER
        RES = 0
CDIR$ END MASTER
        PART = 0
CDIR$ DOSHARED (J, I) ON V(I, J)
        DO J = 2, M - 1 ! expect: parallel
          DO I = 2, N - 1
            V(I,J) = (U(I-1,J) + U(I+1,J) + U(I,J-1) + U(I,J+1)) / 4
            PART = PART + (V(I,J) - U(I,J))**2
          END DO
        END DO
CDIR$ CRITICAL
        RES = RES + PART
CDIR$ END CRITICAL
CDIR$ BARRIER
        U = V
CDIR$ MASTER
        PRINT '(I3, 2ES20.10)', ITER, RES, U(N/2, M/2)
CDIR$ END MASTER
      END DO
      END
