! A table knows a Fortran procedure by the name that the linker sees.
! RUN: printf '# the solver\r\nbessel_ airy_ (read)\r\nrefine_ (read, update)\r\n' > %t.txt
! RUN: pcc %s --effects=%t.txt %report | FileCheck %s

! CHECK: loop in main is parallel, partitioned
program main
  real :: a(100000)
  do i = 1, 100000
    a(i) = bessel(real(i)) + airy(real(i))
  end do
  call refine(100000, a)
  print *, a
end
