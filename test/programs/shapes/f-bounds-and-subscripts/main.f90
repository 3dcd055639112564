! Bounds and subscripts that parallelizers are known to get wrong, one procedure for each shape: a narrow counter
! under a wide bound, a squared bound, an initialized global record, consecutive WHERE statements that feed each
! other, integer division inside a subscript, and neighbouring iterations that write one element.
module shapes
  implicit none
  integer, parameter :: n = 400
  type stencil
    integer :: first, count
    integer :: weight(-1:1) = [2, -3, 5]
  end type
  type(stencil) :: grid = stencil(first=4, count=n - 9)
  integer :: cell(n + 1) = 0, coarse(n) = 0
contains
  subroutine show(title, values)
    character(*), intent(in) :: title
    integer, intent(in) :: values(n)
    integer :: i, total
    total = 0
    do i = 1, n ! expect: parallel
      total = total + values(i)*(mod(i, 13) + 1)
    end do
    print *, title, total
  end subroutine

  subroutine narrow_under_wide(count)
    integer(8), intent(in) :: count
    integer(2) :: i
    do i = 1, count ! expect: parallel
      cell(i) = cell(i) + 3*i + 1
    end do
  end subroutine

  subroutine squared_bound(side)
    integer, intent(in) :: side
    integer :: i
    do i = 1, side**2 ! expect: parallel
      cell(i) = cell(i) + mod(i, side)
    end do
  end subroutine

  subroutine initialized_record()
    integer :: i
    do i = grid%first, grid%first + grid%count - 1 ! expect: parallel
      coarse(i) = grid%weight(-1)*cell(i - 1) + grid%weight(0)*cell(i) + grid%weight(1)*cell(i + 1)
    end do
  end subroutine

  subroutine consecutive_wheres()
    where (mod(coarse, 3) == 0) cell(1:n) = -cell(1:n)
    where (cell(2:n + 1) < 0) coarse = coarse + 1
    where (mod(coarse, 2) == 0)
      coarse = coarse/2 + 1
      cell(1:n) = cell(1:n) + coarse
    elsewhere (cell(1:n) > 100)
      coarse = sum(cell)/n
    end where
    where (coarse(2:n) > 50) coarse(1:n - 1) = coarse(2:n) - 50
    coarse = coarse - sum(coarse)/n
  end subroutine

  subroutine divided_subscript()
    integer :: i
    do i = -5, n - 6 ! expect: parallel
      cell(i + 6) = coarse(i/3 + 2)
    end do
    do i = 1, n ! expect: serial
      coarse((i + 1)/2) = cell(i) + i
    end do
    do i = 2, n ! expect: serial
      cell(i) = cell(i/2) + 1
    end do
  end subroutine

  subroutine neighbours_write_one_element()
    integer :: i
    do i = 1, n ! expect: serial
      cell(i) = coarse(i)
      if (mod(i, 3) /= 0) cell(i + 1) = -i
    end do
    do i = 1, n - 1 ! expect: parallel
      coarse(i) = coarse(i) + cell(i)
      coarse(i + 1) = coarse(i + 1) - 2*cell(i)
    end do
  end subroutine
end module

program bounds_and_subscripts
  use shapes
  call narrow_under_wide(0_8)
  call narrow_under_wide(n - 1_8)
  call show('wide', cell)
  call squared_bound(19)
  call show('squared', cell)
  call initialized_record()
  call show('record', coarse)
  call consecutive_wheres()
  call show('where', coarse)
  call divided_subscript()
  call show('divided', cell)
  call neighbours_write_one_element()
  call show('neighbours', coarse)
end program
