! Intrinsics that contract arrays or search them.
program contractions
  implicit none
  integer, parameter :: m = 70, n = 150
  real(8) :: a(m, m), b(0:m - 1, -3:n - 4), x(n), y(m), columns(n), wide(n, m)
  real(8), allocatable :: c(:, :), later(:, :)
  integer :: i, j, spot(2), counts(n)

  do j = 1, m
    do i = 1, m
      a(i, j) = mod(7 * i + 3 * j, 13) - 6
    end do
  end do
  do j = -3, n - 4
    do i = 0, m - 1
      b(i, j) = mod(5 * i + 11 * (j + 3), 17) - 8
    end do
  end do
  allocate (c(m, n))
  c = 1
  c = 0.5d0 * matmul(a, b) + c
  later = matmul(transpose(a), c)
  wide = transpose(c)
  y = a(:, 2)
  x = matmul(wide, y)
  columns = matmul(y, c) + sum(c, dim=1) / m
  counts = count(b > 0, 1)
  x = x + maxval(wide, 2, mask=wide < 100)
  print '(4f16.3)', sum(later), sum(x), sum(columns), columns(n)
  print *, counts(1), counts(n), sum(counts)

  c(9, 77) = 1d6
  c(3, 140) = 1d6
  spot = maxloc(c)
  print *, spot, maxloc(abs(x(20:)), 1), minloc(x, dim=1, mask=x > 0), maxloc(x, 1, x > 1d30)
  spot = minloc(b(:, spot(1):))
  print *, spot
  print '(3es18.9e3)', norm2(c), norm2(1d-200 * x), norm2(1d200 * x)
end program
