! A stencil on a box with fewer planes than there may be ranks, with boundaries on all its faces.
program nests
  implicit none
  integer, parameter :: nx = 37, ny = 29, nz = 5
  real(8) :: u(0:nx+1, 0:ny+1, 0:nz+1), z, total
  real(8), allocatable :: v(:,:,:)
  integer :: i, j, k, step, counts(0:3), at(3)

  allocate (v(nx, ny, nz))
  do k = 0, nz + 1
    z = 0.5d0*k
    do j = 0, ny + 1
      do i = 0, nx + 1
        u(i,j,k) = z + mod(7*i + 3*j, 11)
      end do
    end do
  end do
  do step = 1, 4
    do k = 1, nz
      do j = ny, 1, -1
        do i = 1, nx
          v(i,j,k) = (u(i-1,j,k) + u(i+1,j,k) + u(i,j-1,k) + u(i,j+1,k) + u(i,j,k-1) + u(i+1,j+1,k+1))/6
        end do
      end do
    end do
    u(1:nx, 1:ny, 1:nz) = v
    do j = 1, ny
      do i = 1, nx
        u(i,j,0) = u(i,j,nz)
        u(i,j,nz+1) = u(i,j,1)
      end do
    end do
    do k = 1, nz
      do i = 1, nx
        u(i,0,k) = u(i,ny,k)
      end do
      do j = 1, ny
        u(0,j,k) = u(1,j,k)
      end do
    end do
    counts = 0
    total = 0
    do k = 1, nz
      do j = 1, ny
        do i = 1, nx
          counts(mod(int(v(i,j,k)), 4)) = counts(mod(int(v(i,j,k)), 4)) + 1
          total = total + v(i,j,k)*(i + 2*j + 3*k)
        end do
      end do
    end do
    print '(4i6, es20.11)', counts, total
  end do
  do k = nz - 1, 1, -1
    call relax(v, nx, ny, k)
  end do
  do k = 2, nz
    call remember(v, nx, ny, k)
  end do
  print '(es20.11)', sum(v)
  at = maxloc(v)
  print *, at, i, j, k
end program

! A pipeline may cut this loop into tiles.
subroutine relax(v, n, m, k)
  implicit none
  integer :: n, m, k, i, j
  real(8) :: v(n, m, *)
  do j = m - 1, 1, -1
    do i = 2, n
      v(i,j,k) = (v(i,j,k) + v(i-1,j,k) + v(i,j+1,k) + v(i,j,k+1))/4
    end do
  end do
end subroutine

! Here a tile would lose the local row.
subroutine remember(v, n, m, k)
  implicit none
  integer :: n, m, k, i, j
  real(8) :: v(n, m, *), row(n)
  row = 0
  do j = 1, m
    do i = 1, n
      row(i) = (row(i) + v(i,j,k-1))/2
      v(i,j,k) = v(i,j,k) + row(i)
    end do
  end do
end subroutine
