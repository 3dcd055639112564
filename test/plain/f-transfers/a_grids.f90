! Every kind of transfer, on arrays with fewer planes than there are ranks and halos wider than a block.
module grids
  implicit none
  integer :: n, m, radius
  real(8), allocatable :: u(:,:), v(:,:), weight(:,:)
contains
  subroutine smooth(old, new)
    real(8), intent(in) :: old(:, 0:)
    real(8), intent(inout) :: new(:, 0:)
    integer :: i, j
    do j = radius, n - 1 - radius
      do i = 2, m - 1
        new(i, j) = modulo(old(i - 1, j - radius) + 3*old(i + 1, j + radius) + weight(i, j - 1), 1009d0)
      end do
    end do
  end subroutine

  subroutine show(label, rows, columns, a)
    character(*), intent(in) :: label
    integer, intent(in) :: rows, columns
    real(8), intent(in) :: a(rows, columns)
    real(8) :: total
    integer :: i, j
    total = 0
    do j = 1, columns
      do i = 1, rows
        total = total + a(i, j)*(i + 7*j)
      end do
    end do
    print '(a, 3f14.1)', label, total, a(1, columns), a(rows, 1)
  end subroutine
end module
