! Fluxes are worked out in a line buffer, along the dimension that the wavefront needs divided.
module fields
  implicit none
  integer, parameter :: nx = 9, ny = 23, nz = 7
  real(8) :: u(nx, ny, nz), r(nx, ny, nz), flux(ny), slope(ny)
contains
  subroutine residual
    integer :: i, j, k
    do k = 1, nz
      do i = 1, nx
        do j = 1, ny
          flux(j) = u(i, j, k)**2
        end do
        slope(1) = 0
        do j = 2, ny
          slope(j) = flux(j) - flux(j - 1)
        end do
        do j = 2, ny - 1
          r(i, j, k) = slope(j + 1) - slope(j) + 0.5d0 * slope(j - 1)
        end do
        r(i, 1, k) = u(i, 2, k) - u(i, 1, k)
        r(i, ny, k) = flux(ny - 2) - flux(ny)
      end do
    end do
  end subroutine

  subroutine relax(k)
    integer :: i, j, k
    do j = 2, ny
      do i = 1, nx
        u(i, j, k) = 0.3d0 * (u(i, j - 1, k) + u(i, j, k - 1)) + 0.1d0 * r(i, j, k)
      end do
    end do
  end subroutine
end module

program sweeps
  use fields
  implicit none
  integer :: i, j, k, step
  do k = 1, nz
    do j = 1, ny
      do i = 1, nx
        u(i, j, k) = mod(3 * i + 5 * j + 7 * k, 11) / 11d0
      end do
    end do
  end do
  do step = 1, 6
    call residual
    do k = 2, nz
      call relax(k)
    end do
  end do
  print '(4es20.11)', u(5, :, nz), r(2, :, 3)
end program
