! Neighbours found through a table of offsets, through MODULO of a negative number, and through MERGE.
program neighbours
  implicit none
  integer, parameter :: m = 9, n = 40
  integer, parameter :: cx(5) = [0, 1, -1, 0, 1], cy(5) = [0, 3, 0, -2, 1]
  integer :: f(5, m, n), g(5, m, n), i, j, k, t

  do j = 1, n ! expect: parallel
    do i = 1, m
      f(:, i, j) = mod(i*j*j, 53) + cx
    end do
  end do
  g = 0
  do t = 1, 3
    do j = 4, n - 2 ! expect: parallel
      do i = 2, m - 1
        do k = 1, 5
          g(k, i, j) = f(k, i - cx(k), j - cy(k))
        end do
      end do
    end do
    do j = 1, n ! expect: parallel
      do i = 1, m
        f(:, i, j) = g(:, i, modulo(j - 2, n) + 1) + 2*g(:, merge(1, i + 1, i == m), modulo(j - 3*n - t, n) + 1)
      end do
    end do
  end do
  print *, (sum(f(:, :, j)), j = 1, n)
end program neighbours
