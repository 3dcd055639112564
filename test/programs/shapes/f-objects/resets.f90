! What no statement shows: INTENT(OUT) resets or frees, a finalizer runs, and an argument is a constant or absent.
module resetting
  implicit none
  type tally
    real(8) :: total = 0
  end type
  type counted
    real(8) :: value
  contains
    final :: count_end
  end type
  integer :: ends = 0
contains
  subroutine count_end(c)
    type(counted) :: c
    ends = ends + 1
  end subroutine

  subroutine through_object(x)
    real(8) :: x
    type(counted) :: c
    c%value = x
    x = c%value + 1
  end subroutine

  subroutine add_if_wanted(y, is_wanted, total, other)
    real(8) :: y(40), total
    real(8), optional :: other
    logical :: is_wanted
    integer :: i
    do i = 1, 40
      y(i) = y(i) + 1
      if (is_wanted) total = total + y(i)
    end do
    do i = 1, 40
      y(i) = y(i) + 1
      if (present(other)) other = other + y(i)
    end do
  end subroutine

  subroutine add_up(n, y, total)
    integer :: n, i
    real(8) :: y(n)
    real(8), optional :: total
    do i = 1, n
      total = total + y(i)
    end do
  end subroutine

  subroutine add(t, x)
    type(tally), intent(out) :: t
    real(8) :: x
    t%total = t%total + x
  end subroutine

  subroutine reset(t)
    type(tally), intent(out) :: t
  end subroutine

  subroutine drop(list)
    real(8), allocatable, intent(out) :: list(:)
  end subroutine
end module

subroutine resets
  use resetting
  implicit none
  type(tally) :: one, many(40)
  real(8) :: y(40)
  real(8), allocatable :: list(:)
  integer :: i
  do i = 1, 40
    many(i)%total = i
  end do
  do i = 1, 40
    call add(one, many(i)%total)
  end do
  do i = 1, 39
    call reset(many(41 - i))
    y(i) = i
  end do
  print *, one%total, sum(many%total), y(7)
  allocate (list(3))
  do i = 1, 40
    y(i) = merge(1, 0, allocated(list))
    call drop(list)
  end do
  do i = 1, 40
    call through_object(y(i))
  end do
  call add_if_wanted(y, .true., one%total, many(1)%total)
  call add_if_wanted(y, .false., 0d0)
  call add_up(40, y, one%total)
  call add_up(0, y)
  print *, sum(y), ends, one%total, many(1)%total
end subroutine
