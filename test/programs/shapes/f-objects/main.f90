! A type with bound procedures, short vectors as scratch and as sums, and DO CONCURRENT in either order.
module bodies
  implicit none
  type cloud
    integer :: n
    real(8), allocatable :: x(:, :), near(:, :)
  contains
    procedure :: measure
  end type
contains
  subroutine measure(c)
    class(cloud), intent(inout) :: c
    integer :: i, j
    real(8) :: d(3)
    do j = 1, c%n  ! expect: parallel
      do i = 1, c%n
        d = c%x(:, i) - c%x(:, min(j + 1, c%n))
        c%near(i, j) = dot_product(d, d)
      end do
    end do
    do concurrent (j = 1:c%n, i = 1:3)
      c%x(i, j) = c%x(i, j) + mod(c%near(i, max(j - 1, 1)), 5d0)
    end do
  end subroutine
end module

program pull
  use bodies
  implicit none
  type(cloud) :: c
  real(8), allocatable :: f(:, :)
  real(8) :: d(3), centre(3), top(3)
  integer :: i, j
  c%n = 41
  allocate (c%x(3, c%n), c%near(c%n, c%n), f(3, c%n))
  forall (j = 1:c%n, i = 1:3) c%x(i, j) = mod(i*j*j, 13)
  call c%measure()
  call c%measure()
  f = 0
  do i = 1, c%n - 1  ! expect: parallel
    do j = i + 1, c%n
      d = c%x(:, i) - c%x(:, j)
      f(:, i) = f(:, i) + i*d
      f(:, j) = f(:, j) - d
    end do
  end do
  centre = 1
  top = -1
  do i = 1, c%n  ! expect: parallel
    centre = centre + c%x(:, i)
    top = max(top, f(:, i))
  end do
  do i = 2, c%n
    f(:, i) = f(:, i) + f(:, i - 1)
  end do
  print '(3f12.0)', centre, top, f(:, 7), f(:, c%n), c%near(5, 39:41)
  call resets
  call encapsulated
end program
