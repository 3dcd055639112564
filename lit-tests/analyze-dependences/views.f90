! Scratch is private even if it is written under one shape or type and read under another.
! RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

subroutine fill(n, x, seed)
  real(8) :: x(n)
  x = seed
end subroutine

! CHECK-LABEL: loop in as_pairs is parallel
! CHECK-NEXT:  private: {{.*}}line
subroutine as_pairs(n, z)
  complex(8) :: z(n, n), line(500)
  do j = 1, n
    call fill(2 * n, line, 1.0 * j)
    z(:, j) = line(1:n)
  end do
end subroutine

! CHECK-LABEL: loop in half_filled is serial
subroutine half_filled(n, z)
  complex(8) :: z(n, n), line(500)
  do j = 1, n
    call fill(n + j, line, 1.0 * j)
    z(:, j) = line(1:n)
  end do
end subroutine

! CHECK-LABEL: loop in in_tiles is parallel{{$}}
subroutine in_tiles(n, a)
  real :: a(n)
  integer :: first
  do first = 1, n, 16
    last = first + 15
    if (last > n) last = n
    do i = first, last
      a(i) = a(i) + 1
    end do
  end do
end subroutine
