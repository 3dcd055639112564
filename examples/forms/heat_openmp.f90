! Heat flow in a square plate whose left edge is kept hot. An ordinary serial program.
program heat
  use omp_lib, only: omp_get_num_threads
  implicit none
  integer(4) :: pcc_j, pcc_i, pcc_j_1, pcc_i_1, pcc_block, pcc_turn
  real(8) :: pcc_my_total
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
    ! Calls are inlined here, so that their loops can be fused
    !$omp parallel default(none) shared(u, v)
    !$omp do private(pcc_j, pcc_i, pcc_j_1, pcc_i_1) schedule(static)
    do pcc_block = 0, omp_get_num_threads() - 1
      block
        integer(8) :: pcc_blocks, pcc_start, pcc_count, pcc_lo, pcc_hi, pcc_lo2, pcc_hi2, &
            pcc_first1, pcc_last1, pcc_first2, pcc_last2, pcc_planes, pcc_front, pcc_finish, &
            pcc_from, pcc_to
        pcc_blocks = omp_get_num_threads()
        pcc_start = 2_8
        pcc_count = int(600 - 1, 8) - pcc_start + 1
        pcc_lo = pcc_start + pcc_count*pcc_block/pcc_blocks
        pcc_hi = pcc_start + pcc_count*(pcc_block + 1)/pcc_blocks - 1
        if (pcc_block > 0) then
          pcc_lo2 = pcc_lo + 1
        else
          pcc_lo2 = pcc_lo
        end if
        if (pcc_blocks - pcc_block - 1 > 0) then
          pcc_hi2 = pcc_hi - 1
        else
          pcc_hi2 = pcc_hi
        end if
        pcc_first1 = max(2_8, pcc_lo)
        pcc_last1 = min(int(600 - 1, 8), pcc_hi)
        pcc_first2 = max(2_8, pcc_lo2)
        pcc_last2 = min(int(600 - 1, 8), pcc_hi2)
        pcc_planes = 2_8
        pcc_finish = max(pcc_last1, pcc_last2 + 1)
        do pcc_front = min(pcc_first1, pcc_first2 + 1), pcc_finish, pcc_planes
          pcc_from = max(pcc_first1, pcc_front)
          pcc_to = min(pcc_last1, pcc_front + pcc_planes - 1)
          if (pcc_from <= pcc_to) then
            do pcc_j = pcc_from, pcc_to
              do pcc_i = 2, 600 - 1
                v(pcc_i, pcc_j) = u(pcc_i, pcc_j) + alpha*(u(pcc_i - 1, pcc_j) + &
                    u(pcc_i + 1, pcc_j) + u(pcc_i, pcc_j - 1) + u(pcc_i, pcc_j + 1) - &
                    4*u(pcc_i, pcc_j))
              end do
            end do
          end if
          pcc_from = max(pcc_first2, pcc_front - 1)
          pcc_to = min(pcc_last2, pcc_front + pcc_planes - 2)
          if (pcc_from <= pcc_to) then
            do pcc_j_1 = pcc_from, pcc_to
              do pcc_i_1 = 2, 600 - 1
                u(pcc_i_1, pcc_j_1) = v(pcc_i_1, pcc_j_1) + &
                    alpha*(v(pcc_i_1 - 1, pcc_j_1) + v(pcc_i_1 + 1, pcc_j_1) + &
                    v(pcc_i_1, pcc_j_1 - 1) + v(pcc_i_1, pcc_j_1 + 1) - 4*v(pcc_i_1, pcc_j_1))
              end do
            end do
          end if
        end do
      end block
    end do
    !$omp do private(pcc_j_1, pcc_i_1) schedule(static)
    do pcc_block = 0, omp_get_num_threads() - 1
      block
        integer(8) :: pcc_blocks, pcc_start, pcc_count, pcc_lo, pcc_hi, pcc_lo2, pcc_hi2, &
            pcc_from, pcc_to, pcc_side
        pcc_blocks = omp_get_num_threads()
        pcc_start = 2_8
        pcc_count = int(600 - 1, 8) - pcc_start + 1
        pcc_lo = pcc_start + pcc_count*pcc_block/pcc_blocks
        pcc_hi = pcc_start + pcc_count*(pcc_block + 1)/pcc_blocks - 1
        if (pcc_block > 0) then
          pcc_lo2 = pcc_lo + 1
        else
          pcc_lo2 = pcc_lo
        end if
        if (pcc_blocks - pcc_block - 1 > 0) then
          pcc_hi2 = pcc_hi - 1
        else
          pcc_hi2 = pcc_hi
        end if
        pcc_from = max(2_8, pcc_lo)
        pcc_to = min(int(600 - 1, 8), min(pcc_hi, pcc_lo2 - 1))
        do pcc_side = 1, 2
          if (pcc_from <= pcc_to) then
            do pcc_j_1 = pcc_from, pcc_to
              do pcc_i_1 = 2, 600 - 1
                u(pcc_i_1, pcc_j_1) = v(pcc_i_1, pcc_j_1) + &
                    alpha*(v(pcc_i_1 - 1, pcc_j_1) + v(pcc_i_1 + 1, pcc_j_1) + &
                    v(pcc_i_1, pcc_j_1 - 1) + v(pcc_i_1, pcc_j_1 + 1) - 4*v(pcc_i_1, pcc_j_1))
              end do
            end do
          end if
          pcc_from = max(2_8, max(pcc_lo2, pcc_hi2 + 1))
          pcc_to = min(int(600 - 1, 8), pcc_hi)
        end do
      end block
    end do
    !$omp end do nowait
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

    !$omp parallel do default(none) shared(old, new) private(i) schedule(static)
    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = old(i, j) + alpha * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1) &
                                         - 4 * old(i, j))
      end do
    end do
  end subroutine advance

end program heat
