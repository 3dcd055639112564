! Three models advance side by side in a time loop. Each has a recurrence and parallel loops, one has tasks of its
! own, and two share the halves of one array.
module models
  implicit none
contains
  subroutine relax(n, u, drive, total)
    integer, intent(in) :: n
    real(8), intent(inout) :: u(n)
    real(8), intent(in) :: drive
    real(8), intent(out) :: total
    integer :: i
    do i = 2, n ! expect: serial
      u(i) = 0.5d0*u(i) + 0.4d0*sin(u(i - 1) + drive)
    end do
    total = 0
    do i = 1, n, 2 ! expect: parallel
      u(i) = u(i) + 1d-2*cos(u(i))
      total = total + u(i)
    end do
  end subroutine

  real(8) function orbit(n, x0)
    integer, intent(in) :: n
    real(8), intent(in) :: x0
    integer :: i
    orbit = x0
    do i = 1, n
      orbit = 0.9d0*orbit + 0.1d0*cos(orbit + 1d-4*i)
    end do
  end function

  subroutine pair(n, x, y)
    integer, intent(in) :: n
    real(8), intent(inout) :: x, y
    x = orbit(n, x)
    y = orbit(n, y)
  end subroutine
end module

program coupled
  use models
  implicit none
  real(8), allocatable :: field(:)
  real(8) :: left, right, x, y, drive
  integer :: n, step

  read (*, *) n
  allocate (field(2*n))
  field = 0.1d0
  x = 0.2d0; y = 0.7d0; drive = 0
  do step = 1, 4
    call relax(n, field(1), drive, left)
    print '(a, i2, es18.9)', 'left ', step, left
    call relax(n, field(n + 1), -drive, right)
    print '(a, i2, es18.9)', 'right', step, right
    call pair(n, x, y)
    drive = (left - right)/n + x*y
  end do
  print '(4es18.9)', x, y, field(n), sum(field)
end program
