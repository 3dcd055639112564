! Two loops that pcc divides, and between them one that it cannot.
program recurrence
  implicit none
  integer, parameter :: n = 1000000
  real(8) :: a(n), b(n)
  integer :: i

  do i = 1, n
    b(i) = sin(0.001d0 * i)
  end do
  a(1) = 0
  do i = 2, n
    a(i) = 0.5d0 * a(i - 1) + b(i)
  end do
  print '(f12.6)', maxval(abs(a - 2 * b))
end program recurrence
