! Scalars that parallelizers are known to get wrong, one procedure for each shape: a flattened matrix product
! with a local accumulator, a nested sum, a scalar that is reset only under a condition, and a callee's
! output scalar.
program accumulators
  implicit none
  integer, parameter :: rows = 37, inner = 23, columns = 29
  integer(8) :: a(rows*inner), b(inner*columns), c(rows*columns), last
  integer :: n

  do n = 1, rows*inner ! expect: parallel
    a(n) = mod(n*n, 31)
  end do
  do n = 1, inner*columns ! expect: parallel
    b(n) = mod(7*n, 19)
  end do

  call flattened_product(rows, inner, columns)
  print *, 'product', nested_sum()
  call reset_under_a_condition()
  print *, 'runs', nested_sum()
  call output_scalar(last)
  print *, 'halves', nested_sum(), last

contains

  subroutine flattened_product(m, depth, width)
    integer, intent(in) :: m, depth, width
    integer :: i, j, k
    integer(8) :: total
    do j = 1, width ! expect: parallel
      do i = 1, m
        total = 0
        do k = 1, depth
          total = total + a(i + (k - 1)*m)*b(k + (j - 1)*depth)
        end do
        c(i + (j - 1)*m) = total
      end do
    end do
  end subroutine

  integer(8) function nested_sum() result(total)
    integer :: i, j
    integer(8) :: column
    total = 1000
    do j = 1, columns ! expect: parallel
      column = j
      do i = 1, rows ! expect: parallel
        column = column + c(i + (j - 1)*rows)
        total = total + i
      end do
      total = total + column*j
    end do
  end function

  subroutine reset_under_a_condition()
    integer :: i
    integer(8) :: run
    run = 5
    do i = 1, size(c) ! expect: serial
      if (mod(c(i), 97_8) == 0) run = 0
      run = run + mod(c(i), 7_8)
      c(i) = run
    end do
  end subroutine

  subroutine halve(value, half)
    integer(8), intent(in) :: value
    integer(8), intent(out) :: half
    half = value/2
  end subroutine

  subroutine halve_if_even(value, half)
    integer(8) :: value, half
    if (mod(value, 2_8) == 0) half = value/2
  end subroutine

  subroutine output_scalar(half)
    integer(8) :: half
    integer :: i
    do i = 1, size(c) ! expect: parallel
      call halve(c(i) + i, half)
      c(i) = c(i) + half
    end do
    do i = 1, size(c) ! expect: serial
      call halve_if_even(c(i), half)
      c(i) = c(i) - half
    end do
  end subroutine
end program
