! Heat flow in a square plate whose left edge is kept hot. An ordinary serial program.
program heat
  implicit none
  integer, parameter :: n = 600, steps = 12000
  real(8), parameter :: alpha = 0.2d0
  real(8) :: u(n, n), v(n, n), total
  integer :: i, j, step

  do j = 1, n
    do i = 1, n
      u(i, j) = merge(100d0, 0d0, i == 1)
      v(i, j) = u(i, j)
    end do
  end do

  do step = 1, steps
    call advance(u, v)
    call advance(v, u)
    if (mod(step, 3000) == 0) then
      total = 0
      do j = 1, n
        do i = 1, n
          total = total + u(i, j)
        end do
      end do
      print '(a, i6, a, f12.8)', 'step', step, '  mean temperature', total / n**2
    end if
  end do

contains

  subroutine advance(old, new)
    real(8), intent(in) :: old(n, n)
    real(8), intent(inout) :: new(n, n)
    integer :: i, j

    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = old(i, j) + alpha * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1) &
                                         - 4 * old(i, j))
      end do
    end do
  end subroutine advance

end program heat
