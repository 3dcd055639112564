! Heat flow in a square plate whose left edge is kept hot. An ordinary serial program.
program heat
  implicit none
  integer, parameter :: n = 600, steps = 12000
  real(8), parameter :: alpha = 0.2d0
  real(8) :: u(n, n), v(n, n), total
  integer :: i, j, step
  !DIR$ SHARED u(:,:BLOCK), v(:,:BLOCK)

  !DIR$ DOSHARED (j) ON u(1, j)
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
      total = total + sum(u)
      !DIR$ MASTER
      print '(a, i6, a, f12.8)', 'step', step, '  mean temperature', total / n**2
      !DIR$ END MASTER
    end if
  end do

contains

  subroutine advance(old, new)
    real(8), intent(in) :: old(n, n)
    real(8), intent(inout) :: new(n, n)
    integer :: i, j
    !DIR$ SHARED old(:,:BLOCK), new(:,:BLOCK)

    new(2:n - 1, 2:n - 1) = old(2:n - 1, 2:n - 1) + alpha*(old(1:n - 2, 2:n - 1) + &
        old(3:n, 2:n - 1) + old(2:n - 1, 1:n - 2) + old(2:n - 1, 3:n) - 4*old(2:n - 1, 2:n - 1))
  end subroutine advance

end program heat
