! Loops that are parallel only because their directives say so.
program assertions
  implicit none
  integer, parameter :: n = 3001
  integer :: i, j, step, at(n), width(n), back(n)
  real(8) :: a(n), b(n), c(3, n), w(8), s, t

  do i = 1, n
    at(i) = mod(7 * i, n) + 1
    width(i) = mod(i, 8) + 1
    back(i) = width(i)
    a(i) = i
    b(i) = 1d0 / i
  end do
  c = 0
  do step = 1, 3
    !$pcc independent
    do i = 1, n - step ! expect: parallel
      a(at(i)) = a(at(i)) * b(i) + step
      c(:, at(i)) = 2 * c(:, at(i)) + i
    end do
    !$pcc private(w)
    do i = 1, n ! expect: parallel
      do j = 1, width(i)
        w(j) = a(i) + j
      end do
      b(i) = w(back(i)) / 1024
    end do
    !$pcc independent(a)
    do i = 1, 1000 ! expect: parallel
      a(i) = a(at(200) + i)
    end do
  end do
  s = 1
  !$pcc reduction(+: s)
  do i = 1, n ! expect: parallel
    t = s + a(i) * b(i)
    s = t
  end do
  !$pcc serial
  do i = 1, n ! expect: serial
    s = s + c(2, i)
  end do
  print '(3es20.10)', s, a(1:n:250), b(2:n:250), c(3, 3:n:250)
end program
