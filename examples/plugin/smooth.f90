! Smooths a signal. It also computes a norm, which it never uses.
program smooth
  implicit none
  integer, parameter :: n = 1000000
  real(8) :: a(n), b(n), norm
  integer :: i

  do i = 1, n
    a(i) = mod(i, 7)
  end do
  do i = 2, n - 1
    b(i) = (a(i - 1) + 2 * a(i) + a(i + 1)) / 4d0
  end do
  norm = 0
  do i = 2, n - 1
    norm = norm + b(i)**2
  end do
  print *, b(2), b(n - 1)
end program smooth
