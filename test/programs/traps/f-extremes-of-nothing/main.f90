! The bounding box of no points runs from huge to -huge. Loops and sections over it have no trips.
program extremes_of_nothing
  implicit none
  integer, parameter :: n = 120
  integer :: a(n), b(n, n), i

  a = [(i, i = 1, n)]
  b = 2
  call box(minval(a, a > 30), maxval(a, a < 90))
  call box(minval(a, a < 0), maxval(a, a < 0))
contains
  subroutine box(lo, hi)
    integer, intent(in) :: lo, hi
    integer :: i, j

    do i = lo, hi ! expect: parallel
      a(i) = a(i) + 1
    end do
    print *, sum(a), i
    do i = 2, hi
      a(i) = a(i) + 1
    end do
    print *, sum(a)
    do i = hi, 1, -1
      a(i) = a(i) + 1
    end do
    print *, sum(a)
    do j = lo, hi
      do i = 2, n
        b(i, j) = mod(b(i - 1, j) + b(i, j - 1), 101)
      end do
    end do
    print *, sum(b)
    b(:, lo:hi) = b(:, lo:hi) + 7
    print *, sum(b), sum(a(lo:hi))
  end subroutine
end program
