! With a range of orders a Bessel function is not elemental, so it is not evaluated for each element.
! RUN: pcc %s --pass-pipeline=expand-array-operations --print=ir --emit=source | %code | FileCheck %s
! CHECK: {{^ *}}r = bessel_jn(0, 99, x)
program main
  real :: r(0:99)
  read *, x
  r = bessel_jn(0, 99, x)
  print *, r(3)
end program
