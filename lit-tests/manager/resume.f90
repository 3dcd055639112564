! The MPI pipeline can be cut after each pass and resumed in another process, without the sources.
! RUN: rm -rf %t && mkdir %t && cd %t && cp %s main.f90 && cp %S/Inputs/smooth.c .
! RUN: pcc main.f90 smooth.c --emit=mlir -o whole.mlir
! RUN: pcc main.f90 smooth.c --emit=source -o whole.txt/
! RUN: pcc main.f90 smooth.c --target=serial --emit=mlir -o cut.mlir
! RUN: rm main.f90 smooth.c
! RUN: sh %S/Inputs/pass-by-pass.sh cut.mlir
! RUN: diff whole.mlir cut.mlir
! RUN: pcc cut.mlir --emit=source -o cut.txt/
! RUN: diff -r whole.txt cut.txt
! RUN: FileCheck %s < cut.mlir

! CHECK-DAG: dist.partition concurrent
! CHECK-DAG: dist.partition owner
! CHECK-DAG: kind = "halo"
! CHECK-DAG: mpi.allreduce sum
program main
  interface
    subroutine smooth(to, from) bind(c)
      double precision :: to(5000, *), from(5000, *)
    end subroutine
  end interface
  double precision :: u(5000, 0:901), v(5000, 0:901)
  read *, steps
  u = 1
  do k = 1, int(steps)
    do i = 1, 5000
      u(i, 0) = u(i, 900)
      u(i, 901) = u(i, 1)
    end do
    call smooth(v, u)
    u(:, 1:900) = v(:, 1:900)
  end do
  write (10, *) sum(u), u(1, 1), second()
end
