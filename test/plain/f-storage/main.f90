! Views of a part of an array, fresh allocations, and variables that hide intrinsics.
module views
  implicit none
contains
  subroutine reverse_part(from, to, n)
    integer, intent(in) :: n
    real(8) :: from(n), to(n)
    call reverse(from, to)
  end subroutine

  subroutine reverse(from, to)
    real(8) :: from(:), to(:)
    integer :: i
    do i = 1, ubound(from, 1)
      to(i) = from(ubound(from, 1) + 1 - i)
    end do
  end subroutine
end module

program storage
  use views
  implicit none
  real(8), allocatable :: a(:), b(:)
  integer :: size, i, status
  size = 60 + command_argument_count()
  allocate (a(size), b(size))
  do i = 1, size
    a(i) = i
  end do
  ! Every rank gets the first quarter, which says nothing of the rest.
  call reverse_part(a, b, size/4)
  print *, a(size), b(1)

  ! This fails, and must leave the array as it is.
  allocate (a(size), stat=status)
  print *, status /= 0, a(2)
  do concurrent (i = 1:2)
    block
      integer, allocatable :: scratch(:)
      allocate (scratch(i))
      scratch = i
      b(i) = sum(scratch)
    end block
  end do
  call setenv()
  print *, b(2)
end program

subroutine setenv()
  print *, 'set'
end subroutine
