! Time loops and factorizations whose tiles ranks divide, with bounds that do not start at 1.
program slabs
  implicit none
  real(8), allocatable :: u(:, :), v(:, :), a(:, :)
  integer :: n, steps, i, j, k, t, status

  do
    read (*, *, iostat=status) n, steps
    if (status /= 0) exit
    allocate (u(0:n + 1, -n:1), v(0:n + 1, -n:1), a(n, n))
    do j = -n, 1
      do i = 0, n + 1
        u(i, j) = 0.1d0*modulo(3*i + 7*j, 23)
        v(i, j) = 1
      end do
    end do
    do t = steps, 1, -1
      do j = 1 - n, 0
        do i = 1, n
          v(i, j) = 0.25d0*(u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
        end do
      end do
      do j = 1 - n, 0
        do i = 1, n
          u(i, j) = 0.5d0*(v(i, j) + v(i, j + 1)) + 0.001d0*t
        end do
      end do
    end do
    call show(u)
    call show(v)
    call relax(n + 2, steps, u, v)
    call show(u)

    do j = 1, n
      do i = 1, n
        a(i, j) = 1.0d0/(1 + mod(3*i + 7*j, 23)) + merge(n, 0, i == j)
      end do
    end do
    do k = 1, n - 1
      do i = k + 1, n
        a(i, k) = a(i, k)/a(k, k)
      end do
      do j = k + 1, n
        do i = k + 1, n
          a(i, j) = a(i, j) - a(i, k)*a(k, j)
        end do
      end do
    end do
    call show(a)
    call solve(a, v(1:n, 0:1 - n:-1))
    call show(v)
    deallocate (u, v, a)
  end do
contains
  ! Its edges follow the inside.
  subroutine relax(n, steps, u, v)
    integer, intent(in) :: n, steps
    real(8), intent(inout) :: u(n, n), v(n, n)
    integer :: i, j, t
    do t = 1, steps
      do j = 2, n - 1
        do i = 2, n - 1
          v(i, j) = 0.25d0*(u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
        end do
      end do
      do j = 2, n - 1
        do i = 2, n - 1
          u(i, j) = v(i, j)
        end do
      end do
      do j = 2, n - 1
        u(1, j) = u(2, j)
      end do
      do i = 1, n
        u(i, n) = u(i, n - 1)
      end do
    end do
  end subroutine

  subroutine solve(l, b)
    real(8), intent(in) :: l(:, :)
    real(8), intent(inout) :: b(:, :)
    integer :: i, j, k
    do i = 1, size(b, 1)
      do j = 1, size(b, 2)
        do k = 1, i - 1
          b(i, j) = b(i, j) - l(i, k)*b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine show(x)
    real(8), intent(in) :: x(:, :)
    real(8) :: check
    integer :: i, j
    check = 0
    do j = 1, size(x, 2)
      do i = 1, size(x, 1)
        check = 0.9999d0*check + x(i, j)
      end do
    end do
    print '(i4, es25.16)', size(x, 1), check
  end subroutine
end program
