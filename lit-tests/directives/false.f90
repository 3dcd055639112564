! A directive that pcc can refute is an error at its line.
! RUN: split-file --leading-lines %s %t
! RUN: not pcc %t/flow.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=FLOW
! RUN: not pcc %t/mirror.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=MIRROR
! RUN: not pcc %t/wave.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=WAVE
! RUN: not pcc %t/shared.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=SHARED
! RUN: not pcc %t/scalar.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=SCALAR
! RUN: not pcc %t/private.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=PRIVATE
! RUN: not pcc %t/prefix.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=PREFIX
! RUN: not pcc %t/horner.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=HORNER
! RUN: not pcc %t/operator.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=OPERATOR
! RUN: not pcc %t/effects.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=EFFECTS

!--- flow.f90
! FLOW: error: the directive is false: an iteration writes an element of `a` at line {{[0-9]+}} that another reads
! FLOW-NEXT: flow.f90:[[@LINE+3]]:
real :: a(1000), b(1000)
read *, n, a
!$pcc independent
do i = 2, n
  a(i) = a(i-1) + 1
end do
print *, a, s
end

!--- mirror.f90
! MIRROR: error: the directive is false: an iteration writes an element of `a`
! MIRROR-NEXT: mirror.f90:[[@LINE+3]]:
real :: a(1000), b(1000)
read *, n, a
!$pcc independent
do i = 2, n
  a(i) = a(n+2-i)
end do
print *, a, s
end

!--- wave.f90
! WAVE: error: the directive is false: an iteration writes an element of `a`
! WAVE-NEXT: wave.f90:[[@LINE+3]]:
real :: a(99, 99)
read *, n, a
!hpf$ independent
do i = 2, n
  do j = 2, n
    a(j, i) = a(j-1, i-1)
  end do
end do
print *, a, s
end

!--- shared.f90
! SHARED: error: the directive is false: an iteration writes an element of `a`
! SHARED-NEXT: shared.f90:[[@LINE+4]]:
real :: a(1000)
!dir$ shared a(:block)
read *, n, a
!dir$ doshared (i) on a(i)
do i = 2, n
  a(i) = a(i+2)
end do
print *, a, s
end

!--- scalar.f90
! SCALAR: error: the directive is false: an iteration reads `s` at line {{[0-9]+}} before it sets it
! SCALAR-NEXT: scalar.f90:[[@LINE+3]]:
real :: a(1000), b(1000)
read *, n, a
!$pcc independent
do i = 2, n
  a(i) = s
  s = sqrt(s + 1)
end do
print *, a, s
end

!--- private.f90
! PRIVATE: error: the directive is false: an iteration reads `s` at line {{[0-9]+}} before it sets it
! PRIVATE-NEXT: private.f90:[[@LINE+3]]:
real :: a(1000), b(1000)
read *, n, a
!$pcc private(s)
do i = 2, n
  s = s + a(i)
end do
print *, a, s
end

!--- prefix.f90
! PREFIX: error: the directive is false: line {{[0-9]+}} stores the value that `s` has so far
! PREFIX-NEXT: prefix.f90:[[@LINE+3]]:
real :: a(1000), b(1000)
read *, n, a
!$pcc reduction(+: s)
do i = 2, n
  s = s + a(i)
  a(i) = s
end do
print *, a, s
end

!--- horner.f90
! HORNER: error: the directive is false: line {{[0-9]+}} does not just add to `s`
! HORNER-NEXT: horner.f90:[[@LINE+3]]:
real :: a(1000), b(1000)
read *, n, a
!$pcc reduction(+: s)
do i = 2, n
  s = 2 * s + a(i)
end do
print *, a, s
end

!--- operator.f90
! OPERATOR: error: the directive is false: `s` is a sum reduction, and not a max reduction
! OPERATOR-NEXT: operator.f90:[[@LINE+3]]:
real :: a(1000), b(1000)
read *, n, a
!$pcc reduction(max: s)
do i = 2, n
  s = s + a(i)
end do
print *, a, s
end

!--- effects.f90
! EFFECTS: error: the directive is false: `twice` writes `x` at line
! EFFECTS-NEXT: effects.f90:[[@LINE+1]]:
!$pcc effects twice(read)
call twice(y)
end
subroutine twice(x)
  x = 2 * x
end
