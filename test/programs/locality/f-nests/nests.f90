! Nests on allocatable, assumed-shape and complex arrays, with bounds that do not start at 1.
module nests
  implicit none
contains
  subroutine multiply(a, b, c)
    real(8), intent(in) :: a(:, :), b(:, :)
    real(8), intent(inout) :: c(:, :)
    integer :: i, j, k
    do i = 1, size(c, 1)
      do j = 1, size(c, 2)
        c(i, j) = mod(i, 3)
        do k = 1, size(a, 2)
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine gram(n, z, g)
    integer, intent(in) :: n
    complex(8), intent(in) :: z(n, n)
    complex(8), intent(out) :: g(n, n)
    complex(8) :: s
    integer :: i, j, k
    do j = 1, n
      do i = 1, j
        s = 0
        do k = 1, n
          s = s + conjg(z(k, i))*z(k, j)
        end do
        g(i, j) = s
        g(j, i) = conjg(s)
      end do
    end do
  end subroutine
end module

program main
  use nests
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  complex(8), allocatable :: z(:, :), g(:, :)
  real(8) :: t
  integer :: n, i, j, status

  do
    read (*, *, iostat=status) n
    if (status /= 0) exit
    allocate (a(n, n), b(n, n), c(-70:n - 71, 0:n - 1), z(n, n), g(n, n))
    do i = 1, n
      do j = 1, n
        a(i, j) = 1.0d0/(1 + mod(3*i + 7*j, 23)) + merge(n, 0, i == j)
        b(i, j) = 0.1d0*mod(i*j, 13)
        z(i, j) = cmplx(a(i, j), b(i, j), 8)
      end do
    end do
    call multiply(a, b, c)
    call show(c)
    do j = n - 2, 0, -1
      do i = n - 72, -70, -1
        t = c(i + 1, j) + c(i, j + 1)
        c(i, j) = (c(i, j) + t)/3
      end do
    end do
    call show(c)
    call gram(n, z, g)
    b = real(g) + aimag(g)
    call show(b)
    call factor(a, n, n)
    call paths(n)
    call show(a)
    deallocate (a, b, c, z, g)
  end do
contains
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
    print '(i4, es25.17)', size(x, 1), check
  end subroutine
end program
