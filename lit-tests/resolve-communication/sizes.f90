! An array's planes must have one size in all procedures, which is followed through arguments and assignments.
! RUN: pcc %s --parallelize=always %report | FileCheck %s --implicit-check-not='`same` needs'
! CHECK: `changed` needs the runtime: loops write it in planes whose sizes are not known to be the same
program sizes
  real(8), allocatable :: same(:,:), changed(:,:)
  integer :: m, n, rows
  read *, m, n
  rows = m + 2
  allocate (same(m + 2, n), changed(m, n))
  same = 1
  changed = 1
  call double(rows, n, same)
  read *, m
  call triple(m, n, changed)
  print *, same(1, n)
  print *, changed(1, n)
end program

subroutine double(m, n, a)
  real(8) :: a(m, n)
  do j = 1, n
    do i = 1, m
      a(i, j) = 2*a(i, j)
    end do
  end do
end subroutine

subroutine triple(m, n, a)
  real(8) :: a(m, n)
  do j = 1, n
    do i = 1, m
      a(i, j) = 3*a(i, j)
    end do
  end do
end subroutine
