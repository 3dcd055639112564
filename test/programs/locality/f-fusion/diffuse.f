C     A stencil and its copy-back, in a time loop, on shared DO labels.
      SUBROUTINE DIFFUSE(N, V)
      INTEGER N, I, J, IT
      DOUBLE PRECISION V(18,40), VNEW
      COMMON /SPARE/ VNEW(18,40)
      DO 30 IT = 1, 2
         DO 10 J = 3, N-2
            DO 10 I = 2, 17
               VNEW(I,J) = 0.25D0*(V(I-1,J) + V(I+1,J)
     &                           + V(I,J-2) + V(I,J+2)) + I*J
   10    CONTINUE
         DO 30 J = 3, N-2
            DO 30 I = 2, 17
               V(I,J) = VNEW(I,J)
   30 CONTINUE
      END
