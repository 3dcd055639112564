module grid
  implicit none
  integer, parameter :: n = 1000
  real(8) :: u(n)
contains
  subroutine fill()
    integer :: i
    do i = 1, n
      u(i) = i
    end do
  end subroutine
end module
