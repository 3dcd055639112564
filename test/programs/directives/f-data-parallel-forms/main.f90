! Each way in which a loop becomes data-parallel Fortran, with and without iterations.
module store
  implicit none
  real(8), allocatable :: field(:, :)
  integer :: hits(0:9)
end module

program forms
  use store
  implicit none
  integer, parameter :: m = 150, l = 70
  real(8) :: a(m, l), b(l, m), c(m, m), x(m), y(m), z(l), s, top, t, u
  integer :: i, j, k, n, pass, marks(2 * m)
  logical :: found

  allocate (field(0:m, l))
  field = 0
  marks = 0
  hits = 0
  do j = 1, l
    do i = 1, m
      a(i, j) = mod(i + 3 * j, 7) + 1
      b(j, i) = mod(2 * i + j, 5) - 2
    end do
  end do
  do i = 1, m
    x(i) = mod(i, 11) + 1
  end do
  y = 0

  do j = 1, m
    do i = 1, m
      s = 0
      do k = 1, l
        s = s + a(i, k) * b(k, j)
      end do
      c(i, j) = s
    end do
  end do
  do j = 1, l
    z(j) = 0
    do i = 1, m
      z(j) = z(j) + a(i, j) * x(i)
    end do
  end do
  print *, c(1, 1), c(m, 2), c(3, m), c(65, 129), z(1), z(l)
  do j = 2, m - 1
    do i = 1, m
      c(i, j) = 0
    end do
    do k = 1, l
      do i = 1, m
        c(i, j) = c(i, j) + a(j, k) * a(i, k)
      end do
    end do
  end do
  print *, sum(c), c(2, 1), c(2, m - 1)

  do pass = 1, 3
    n = (m / 2) * (pass - 1)
    do i = 2, n
      y(i) = x(i - 1) * 2 + abs(x(m + 1 - i))
    end do
    do j = 1, l, 2
      do i = 1, n
        field(i - 1, j) = a(i, j) / pass
      end do
    end do
    s = 1
    do i = 1, n
      s = s - x(i) * y(i)
    end do
    top = -huge(top)
    top = 2 * (top + pass)
    do i = 1, n
      if (y(i) > top) top = y(i)
    end do
    found = .false.
    do i = 1, n
      found = found .or. y(i) > 30
    end do
    print *, s, top, found, weighted(n, y), sum(field)

    t = -1
    u = -1
    k = 0
    do i = 1, n, 3
      t = sqrt(x(i))
      u = y(i) + t
      y(i) = u / t
      hits(mod(i, 10)) = hits(mod(i, 10)) + 1
    end do
    do j = n, 2, -1
      k = k + 2
      marks(k) = j
    end do
    print *, t, u, k, i, j, sum(marks), hits
    y(1) = t
  end do

contains

  real(8) function weighted(n, v)
    integer, intent(in) :: n
    real(8), intent(in) :: v(n)
    integer :: i
    weighted = 5
    do concurrent (i = 1:n)
      x(i) = x(i) + mod(i, 2)
    end do
    do i = 1, n
      weighted = weighted + i * v(i)
    end do
  end function
end program
