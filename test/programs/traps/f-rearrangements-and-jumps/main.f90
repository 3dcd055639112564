! Intrinsics that move elements, in place too, and scalars that every path sets, or all paths but one.
module kinds
  implicit none
  type point
    real(8) :: x, y
  end type
  type grid
    real(8), allocatable :: old(:), new(:)
  contains
    procedure :: smooth
  end type
contains
  elemental subroutine add(to, amount)
    real(8), intent(inout) :: to
    real(8), intent(in) :: amount
    to = to + amount
  end subroutine

  subroutine smooth(self)
    class(grid), intent(inout) :: self
    self%new(2:39) = self%old(1:38) + self%old(3:40)
    self%old(2:40) = self%old(1:39) + self%new(2:40)
  end subroutine
end module

program main
  use kinds
  implicit none
  integer, parameter :: n = 40
  real(8) :: a(n, n), b(0:n-1, n), x(n), y(n), t
  real(8), allocatable :: c(:, :)
  integer :: i, order(n)
  type(point) :: points(n)
  type(grid) :: g

  i = 1
  do while (i <= n) ! expect: parallel
    x(i) = i * i
    order(i) = modulo(7 * i, n) + 1
    i = i + 1
  end do
  y = x(order)
  a = spread(x, 1, n) + 3 * spread(y, dim=2, ncopies=n)
  b = transpose(a) - cshift(a, 1, 2) + 2 * cshift(cshift(a, -3), shift=-1, dim=2)
  a = transpose(a) + b
  b = cshift(b, 2, 2)
  c = transpose(a(:, 1:9))
  c = transpose(b(:, 2:10)) + c
  x = x(order)
  call add(y, x)
  call add(y(2:n), (y(1:n-1)))

  do i = 1, n ! expect: parallel
    select case (mod(i, 3))
    case (0)
      t = 1
    case default
      t = 2
    end select
    points(i) = point(t * x(i), y(i))
  end do
  do i = 1, n ! expect: serial
    select case (mod(i, 3))
    case (1)
      t = i
    case (2)
      t = 2
    end select
    y(i) = y(i) + t
  end do
  do i = 1, n ! expect: parallel
    if (x(i) - 400) 1, 2, 2
1   t = 5
    go to 3
2   t = 7
3   points(i)%y = points(i)%y * t
  end do
  do i = 1, n ! expect: serial
    if (x(i) < 400) go to 4
    t = i
4   x(i) = x(i) + t
  end do

  g%old = x
  g%new = y
  call g%smooth()
  print *, sum(a, mask=a > 900), maxval(b, b < 0), sum(c), shape(c), sum(points%x), sum(points%y)
  print *, a(:, 31), b(5, :), g%old
end program
