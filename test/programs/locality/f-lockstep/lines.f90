! Line solves through callees, with scratch in a module, in COMMON, on the heap and in the callee.
module solvers
  implicit none
  integer, parameter :: wp = kind(1d0), most = 64
  real(wp) :: diagonal(most)
contains
  subroutine eliminate(n, v, weight)
    integer, intent(in) :: n
    real(wp), intent(inout) :: v(0:n - 1)
    real(wp), intent(in) :: weight
    real(wp) :: factor(n)
    integer :: k
    factor(1) = 1.0_wp
    do k = 2, n
      factor(k) = 1.0_wp/(2.1_wp + weight*factor(k - 1))
      v(k - 1) = v(k - 1) - factor(k)*v(k - 2)
    end do
  end subroutine

  subroutine solve(n, v)
    integer, intent(in) :: n
    real(wp), intent(inout) :: v(n)
    integer :: k
    call eliminate(n, v, real(most, wp)/100)
    do k = n - 1, 1, -1
      v(k) = (v(k) + v(k + 1))/diagonal(k)
    end do
  end subroutine

  subroutine rotate(z, n)
    integer, intent(in) :: n
    complex(wp), intent(inout) :: z(n)
    complex(wp) :: turn
    integer :: width, k
    width = n/2
    do while (width > 0)
      turn = cmplx(0.6_wp, 0.8_wp/width, wp)
      if (mod(width, 2) == 0) turn = conjg(turn)
      do k = 1, n - width, 2*width
        z(k) = z(k) + turn*z(k + width)
      end do
      width = width/2
    end do
  end subroutine
end module

subroutine filter(n)
  integer :: n, k
  real(8) :: line(64)
  common /scratch/ line
  do k = 2, n
    line(k) = line(k) + 0.3d0*line(k - 1)
  end do
end subroutine

program lines
  use solvers
  implicit none
  real(wp), allocatable :: a(:, :, :), work(:)
  complex(wp) :: z(-2:most)
  real(8) :: line(64)
  common /scratch/ line
  integer :: n, m, i, j, k

  read *, n, m
  allocate (a(n, m, m), work(m + 2))
  do k = 1, m
    do j = 1, m
      do i = 1, n
        a(i, j, k) = 1 + mod(3*i + 5*j + 7*k, 11)
      end do
    end do
  end do
  work = -1
  diagonal = -1

  do k = 1, m
    do i = 1, n
      do j = 1, m
        work(j + 1) = a(i, j, k)
        diagonal(j) = 2 + abs(a(i, j, k))
      end do
      call solve(m, work(2:m + 1))
      a(i, :, k) = work(2:m + 1)
    end do
  end do
  print '(4es24.15)', a(n, 2, m), work(1), work(m), diagonal(m)

  do j = 1, m
    do i = 1, n
      z(-2:m - 3) = a(i, j, :)
      call rotate(z, m)
      do k = 1, m
        line(k) = real(z(k - 3)) - aimag(z(k - 3))
      end do
      call filter(m)
      a(i, j, :) = line(1:m)
    end do
  end do
  print '(2es24.15)', a(1, m, 1), line(m)

  do k = 1, m
    do j = 1, m
      call eliminate(n - 1, a(2:, j, k), a(1, j, k)**2)
    end do
  end do
  print '(4es24.15)', a(:, m, 1), a(n, :, m)
  call counts(m)
end program
