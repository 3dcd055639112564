! Checks of arguments pass in the first calls. In the last, many iterations would fail, and the first must be the one.
module rules
  implicit none
contains
  subroutine fatal(cause, value)
    character(*), intent(in) :: cause
    integer, intent(in) :: value
    print '(a, i5)', cause, value
    stop 5
  end subroutine

  real(8) function integral(x, panels)
    real(8), intent(in) :: x
    integer, intent(in) :: panels
    integer :: i
    if (panels < 1 .or. panels > 400) call fatal('bad number of panels', panels)
    integral = 0
    do i = 1, panels
      integral = integral + x*i
    end do
  end function
end module

program checks
  use rules
  implicit none
  real(8) :: table(200)
  integer :: extra, k

  table = 1
  do extra = 0, 400, 100
    do k = 1, size(table) ! expect: parallel
      table(k) = integral(real(mod(k, 3), 8), k + extra) + table(k)
    end do
    print '(i4, 2f12.1)', extra, table(2), table(199)
  end do
end program
