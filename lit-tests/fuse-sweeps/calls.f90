! RUN: pcc %s --pass-pipeline='analyze-dependences,share-loops,fuse-sweeps' --emit=source | grep -v '^ *! CHECK' \
! RUN:   | FileCheck %s

module sweeps
  implicit none
  real(8), parameter :: half = 0.5d0
contains
  subroutine average(n, from, to)
    integer :: n, i
    real(8) :: from(0:n+1), to(0:n+1)
    do i = 1, n
      to(i) = half*(from(i-1) + from(i+1))
    end do
  end subroutine

  subroutine damp(n, v)
    integer :: n, i
    real(8) :: v(0:n+1)
    real(8), parameter :: factor = 0.9d0
    do i = 1, n
      v(i) = factor*v(i)
    end do
  end subroutine

  subroutine mirror(n, from, to)
    integer :: n, i
    real(8) :: from(0:n+1), to(0:n+1)
    do i = 1, n
      to(i) = from(n-i)
    end do
  end subroutine
end module

program calls
  use sweeps
  implicit none
  integer :: n
  real(8), allocatable :: u(:), t(:)
  read *, n
  allocate (u(0:n+1), t(0:n+1), source=1d0)

  ! CHECK:      if (lbound(u, 1) == 0 .and. ubound(u, 1) == n + 1 .and. lbound(t, 1) == 0
  ! CHECK:      do pcc_front =
  ! CHECK:      t([[I:pcc_i[_0-9]*]]) = half*(u([[I]] - 1) + u([[I]] + 1))
  ! CHECK:      u([[J:pcc_i[_0-9]*]]) = half*(t([[J]] - 1) + t([[J]] + 1))
  ! CHECK:      call average(n, u, t)
  ! CHECK-NEXT: call average(n, t, u)
  call average(n, u, t)
  call average(n, t, u)
  print *, 'averaged'

  ! The constant in `damp` is not visible here, and `mirror` cannot fuse.
  ! CHECK:      print *, 'averaged'
  ! CHECK-NOT:  pcc_
  ! CHECK:      end program
  call damp(n, u)
  call average(n, u, t)
  call mirror(n, t, u)
  print *, u(1)
end program
