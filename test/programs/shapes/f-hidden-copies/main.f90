! gfortran passes a member of each element as a hidden copy, even to an assumed shape.
program hidden_copies
  implicit none
  type pair
    integer :: tag
    real(8) :: x
  end type
  type(pair), target :: a(100)
  real(8), pointer :: view(:)
  integer :: i

  do i = 1, 100 ! expect: parallel
    a(i)%x = i
  end do
  call reverse_and_add(a%x)
  print *, a(1)%x, a(50)%x, a(100)%x

  view => a%x
  do i = 1, 100
    a(i)%x = a(i)%x + i
  end do
  call reverse_and_add(view)
  print *, a(1)%x, a(50)%x, a(100)%x

  do i = 1, 100
    a(i)%x = a(i)%x + i
  end do
  associate (each => a%x)
    call reverse_and_add(each)
  end associate
  print *, a(1)%x, a(50)%x, a(100)%x
contains
  subroutine reverse_and_add(x)
    real(8) :: x(:), old(100)
    integer :: j
    do j = 1, 100
      old(j) = x(101 - j)
    end do
    do j = 1, 100
      x(j) = x(j) + 2 * old(j)
    end do
  end subroutine
end program
