! LU factors and a product in HPF, with cyclic columns and rows in blocks.
program factors
  implicit none
  integer, parameter :: n = 53
  real(8) :: a(n, n), x(n), y(n), t(n, n), pivot
  integer :: i, j, k
  !hpf$ processors line(number_of_processors())
  !hpf$ template grid(n, n)
  !hpf$ distribute grid(*, cyclic(2)) onto line
  !hpf$ align a(i, j) with grid(i, j)
  !hpf$ align x(j) with grid(*, j)
  !hpf$ distribute t(block, *)

  !hpf$ independent, new(i)
  do j = 1, n ! expect: parallel
    x(j) = j
    do i = 1, n
      a(i, j) = 1d0 / (i + j) + merge(n, 0, i == j)
    end do
  end do
  do k = 1, n - 1
    pivot = a(k, k)
    a(k+1:n, k) = a(k+1:n, k) / pivot
    !hpf$ independent, new(i)
    do j = k + 1, n ! expect: parallel
      do i = k + 1, n
        a(i, j) = a(i, j) - a(i, k) * a(k, j)
      end do
    end do
  end do
  forall (i = 1:n, j = 1:n) t(i, j) = a(j, i) * x(j)
  !hpf$ independent
  do i = 1, n ! expect: parallel
    y(i) = sum(t(i, :))
  end do
  print '(4es20.10)', y
end program
