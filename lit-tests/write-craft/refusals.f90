! RUN: pcc %s --target=craft %report | FileCheck %s
! RUN: echo 'int main(void) { return 0; }' > %t.c
! RUN: not pcc %t.c --target=craft --emit=source 2>&1 | FileCheck %s --check-prefix=C
! C: error: {{.*}}CRAFT and HPF are dialects of Fortran, and this file is C
! RUN: pcc %s --target=craft --emit=source -o %t.f90
! RUN: not pcc %t.f90 --target=craft --emit=source 2>&1 | FileCheck %s --check-prefix=AGAIN
! AGAIN: error: the source has data-parallel directives already
program refusals
  integer, parameter :: n = 1000
  real :: a(n, n), w(n), x(n * n)
  read *, a, x

  ! CHECK: :[[@LINE+2]]: loop in refusals is parallel{{$}}
  ! CHECK-NEXT: `at` depends on the order in which processors finish {{.*}}[not-in-craft]
  do i = 1, n * n
    if (x(i) > top) then
      top = x(i)
      at = i
    end if
  end do

  ! The loop inside is shared in its place.
  ! CHECK: :[[@LINE+3]]: loop in refusals is parallel{{$}}
  ! CHECK-NEXT: `w` is private, and is read after it
  ! CHECK: :[[@LINE+2]]: loop in refusals is parallel, partitioned
  do j = 1, n
    do i = 1, n
      w(i) = sin(a(i, j))
    end do
    a(:, j) = w(n:1:-1)
  end do
  print *, top, at, w, a
end
