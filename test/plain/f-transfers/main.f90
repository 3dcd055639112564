program transfers
  use grids
  implicit none
  real(8), allocatable :: ring(:), next(:)
  real(8) :: cube(9, 8, 7), other(9, 8, 7), square(6, 6), turned(6, 6), line(12), shifted(13)
  integer :: i, j, k, step

  read *, n, m, radius
  allocate (u(m, 0:n - 1), v(m, 0:n - 1), weight(m, 0:n - 1), ring(n), next(n))
  do j = 0, n - 1
    do i = 1, m
      u(i, j) = i + 11*j
      v(i, j) = 0
      weight(i, j) = mod(i*j, 5)
    end do
  end do
  step = 0
10 step = step + 1
  call smooth(u, v)
  u = v + 1
  do i = 1, m
    u(i, 0) = u(i, n - 1) + i
  end do
  if (step < 3) go to 10
  call show('smooth', m, n, u)

  do i = 1, n
    ring(i) = i*i
  end do
  do step = 1, 3
    do i = 1, n
      next(i) = ring(mod(i, n) + 1) + 2*ring(mod(i + n - 2, n) + 1)
    end do
    do i = n, 1, -1
      ring(i) = next(i)
    end do
  end do
  print '(*(f7.0))', ring

  do k = 1, 7
    do j = 1, 8
      do i = 1, 9
        cube(i, j, k) = i + 10*j + 100*k
        other(i, j, k) = 0
      end do
    end do
  end do
  do k = 2, 6, 2
    do j = 3, 5
      do i = 2, 4
        other(i, j, k) = cube(i, j, k - 1) + cube(i + 1, j, k + 1)
      end do
    end do
  end do
  do j = 1, 8
    do k = 2, 7
      do i = 1, 9
        other(i, j, k) = other(i, j, k) + other(i, j, k - 1)
      end do
    end do
  end do
  do k = 1, 7
    cube(1, 1, k) = other(3, 4, k) + other(4, 4, 7)
  end do
  print '(*(f7.0))', cube(1, 1, :), other(2:4, 4, 5:7)

  do j = 1, 6
    do i = 1, 6
      square(i, j) = i + 6*j
      turned(i, j) = 0
    end do
  end do
  do j = 1, 6
    do i = 1, 6
      turned(i, j) = square(j, i) + square(i, j)*2
    end do
  end do
  print '(6f6.0)', turned

  shifted(13) = 0
  do i = 1, 12
    line(i) = i
    shifted(i) = -i
  end do
  do i = 1, 12
    line(i) = line(i)*2
    shifted(i + 1) = line(i)
  end do
  print '(*(f5.0))', line, shifted
end program
