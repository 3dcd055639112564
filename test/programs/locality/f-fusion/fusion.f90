! Chains of sweeps, each run at several sizes: from none at all, over fewer planes than ranks, to many.
module grids
  implicit none
  integer, parameter :: most = 40, width = 18
  double precision, parameter :: half = 0.5d0
  double precision, allocatable :: u(:,:), unew(:,:), rhs(:,:), work(:,:)
  double precision :: a(width, most), b(width, most), c(width, most)
contains

  ! The second sweep reads what the first wrote for the plane before.
  subroutine transport(n)
    integer, intent(in) :: n
    integer :: i, j
    do j = 1, n
      do i = 1, width
        work(i,j) = sqrt(u(i,j)**2 + rhs(i,j)**2)
      end do
    end do
    do j = 3, n
      do i = 3, width
        rhs(i,j) = 0.4d0*work(i-1,j-1)
      end do
    end do
  end subroutine

  subroutine relax(n, change)
    integer, intent(in) :: n
    double precision, intent(out) :: change
    unew(:,2:n-1) = 0.5d0*(u(:,1:n-2) + u(:,3:n)) + rhs(:,2:n-1)
    change = maxval(abs(unew(:,2:n-1) - u(:,2:n-1)))
    u(:,2:n-1) = unew(:,2:n-1)
  end subroutine

  ! Each sweep reaches one plane further, and the first writes only some elements.
  subroutine cascade(n, count)
    integer, intent(in) :: n
    integer, intent(out) :: count
    integer :: i, j
    double precision :: mean
    do j = 2, n - 1
      do i = 1, width
        mean = 0.5d0*(a(i,j-1) + a(i,j+1))
        if (mean > 0.8d0) b(i,j) = 0.5d0*(b(i,j) + mean)
      end do
    end do
    do j = 2, n - 1
      do i = 1, width
        mean = 0.5d0*(b(i,j-1) + b(i,j+1))
        c(i,j) = mean
      end do
    end do
    count = 0
    do j = 1, n - 2
      do i = 1, width
        a(i,j+1) = 0.5d0*(c(i,j) + c(i,j+2)) + 0.01d0*i
        if (c(i,j) > 1) count = count + 1
      end do
    end do
  end subroutine

  ! Either assignment may reallocate its target.
  subroutine whole
    work = 0.5d0*u + rhs
    rhs = 0.25d0*(work + u)
  end subroutine

  subroutine smooth(n, from, to)
    integer, intent(in) :: n
    double precision, intent(in) :: from(width, n)
    double precision, intent(inout) :: to(width, n)
    integer :: i, j
    do j = 2, n - 1
      do i = 1, width
        to(i,j) = half*(from(i,j-1) + from(i,j+1))
      end do
    end do
  end subroutine

  ! Its arrays count from 1, whatever their bounds are in the caller.
  subroutine blend(n, from, to, weight)
    integer, intent(in) :: n
    double precision, intent(in) :: from(:,:), weight
    double precision, intent(inout) :: to(:,:)
    to(:,2:n-1) = weight*(to(:,2:n-1) + from(:,2:n-1))
  end subroutine

  subroutine through_calls(n, lowest)
    integer, intent(in) :: n, lowest
    double precision, allocatable :: spare(:,:)
    allocate (spare(width, lowest:lowest+most-1))
    call smooth(most, u, spare)
    call blend(most, spare, u, half + 0.001d0*n)
  end subroutine

  subroutine show(v)
    double precision, intent(in) :: v(:,:)
    double precision :: total
    integer :: i, j
    total = 0
    do j = 1, size(v, 2)
      do i = 1, size(v, 1)
        total = 0.999d0*total + v(i,j)
      end do
    end do
    print '(es26.17)', total
  end subroutine
end module

program fusion
  use grids
  implicit none
  integer :: n, i, j, step, count
  double precision :: change, old(width, most)

  allocate (u(width, most), unew(width, most), rhs(width, most))
  do j = 1, most
    do i = 1, width
      u(i,j) = 0.125d0*mod(5*i + 3*j, 17)
      rhs(i,j) = 0.01d0*mod(i + 7*j, 5)
      a(i,j) = 0.125d0*mod(i + 11*j, 13)
      b(i,j) = 0.25d0*mod(i*j, 7)
      c(i,j) = 1
      old(i,j) = i + j
    end do
  end do
  do
    read *, n
    if (n < 0) exit
    do step = 1, 3
      call whole
      call transport(n)
      call relax(n, change)
      call cascade(n, count)
      call through_calls(n, mod(step, 2))
      call diffuse(n, old)
      print '(2i6,es26.17)', n, count, change
    end do
    ! Its planes now have other numbers than those of the arrays that it is paired with.
    if (n == 12) then
      deallocate (work)
      allocate (work(width, 0:most-1))
      call whole
      deallocate (work)
    end if
    call show(u)
    call show(rhs)
    call show(a)
    call show(old)
  end do
  call unusual_arguments
end program
