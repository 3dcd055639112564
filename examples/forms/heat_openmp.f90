! Heat flow in a square plate whose left edge is kept hot. An ordinary serial program.
program heat
  use omp_lib, only: omp_get_num_threads
  implicit none
  real(8) :: pcc_my_total
  integer(4) :: pcc_turn
  integer, parameter :: n = 600, steps = 12000
  real(8), parameter :: alpha = 0.2d0
  real(8) :: u(n, n), v(n, n), total
  integer :: i, j, step
  save u, v

  !$omp parallel do default(none) shared(u, v) private(i) schedule(static)
  do j = 1, n
    do i = 1, n
      u(i, j) = merge(100d0, 0d0, i == 1)
      v(i, j) = u(i, j)
    end do
  end do

  do step = 1, steps
    !$omp parallel default(none) shared(u, v)
    call advance(u, v)
    call advance(v, u)
    !$omp end parallel
    if (mod(step, 3000) == 0) then
      total = 0
      !$omp parallel default(none) shared(u, total) private(pcc_my_total)
      pcc_my_total = -0.0
      !$omp do private(i) schedule(static)
      do j = 1, n
        if (int(n, 8) - 1 >= 95) then
          block
            integer(8) :: pcc_start, pcc_rest, pcc_end, pcc_strip, pcc_lane
            real(8) :: pcc_lanes(0:31)
            do pcc_lane = 0, 31
              pcc_lanes(pcc_lane) = 0
            end do
            pcc_start = 1_8
            pcc_end = int(n, 8)
            pcc_rest = pcc_end + 1 - mod(pcc_end + 1 - pcc_start, 32_8)
            do pcc_strip = pcc_start, pcc_rest - 1, 32
              !GCC$ ivdep
              do pcc_lane = 0, 31
                pcc_lanes(pcc_lane) = pcc_lanes(pcc_lane) + u(pcc_strip + pcc_lane, j)
              end do
            end do
            !GCC$ ivdep
            do pcc_lane = 0, pcc_end - pcc_rest
              pcc_lanes(pcc_lane) = pcc_lanes(pcc_lane) + u(pcc_rest + pcc_lane, j)
            end do
            do pcc_lane = 0, 31
              pcc_my_total = pcc_my_total + pcc_lanes(pcc_lane)
            end do
          end block
        else
          do i = 1, n
            pcc_my_total = pcc_my_total + u(i, j)
          end do
        end if
      end do
      !$omp end do nowait
      !$omp do ordered schedule(static, 1)
      do pcc_turn = 0, omp_get_num_threads() - 1
        !$omp ordered
        total = total + pcc_my_total
        !$omp end ordered
      end do
      !$omp end do nowait
      !$omp end parallel
      print '(a, i6, a, f12.8)', 'step', step, '  mean temperature', total / n**2
    end if
  end do

contains

  subroutine advance(old, new)
    real(8), intent(in) :: old(n, n)
    real(8), intent(inout) :: new(n, n)
    integer :: i, j

    !$omp do private(i) schedule(static)
    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = old(i, j) + alpha * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1) &
                                         - 4 * old(i, j))
      end do
    end do
  end subroutine advance

end program heat
