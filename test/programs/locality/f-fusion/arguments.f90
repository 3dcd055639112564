! Calls that cannot give way to their callees' text, as fusion and lockstep would have them.
module private_parts
  implicit none
  integer, parameter :: n = 24
  type offset
    real(8) :: by = 0
  end type
  type hidden
    private
    real(8) :: factor = 2
  end type
  type(hidden) :: secret
  real(8), protected :: guarded(n,n) = 1
contains
  subroutine double(a, b, clears)
    real(8) :: a(n,n), b(n,n)
    logical :: clears
    integer :: i, j
    do j = 1, n
      do i = 1, n
        b(i,j) = 2*a(i,j)
        if (clears) a(i,j) = 0
      end do
    end do
  end subroutine

  subroutine flip(b, shift)
    real(8) :: b(n,n)
    type(offset), intent(out) :: shift
    integer :: i, j
    do j = 1, n
      do i = 1, n
        b(i,j) = shift%by - b(i,j)
      end do
    end do
  end subroutine

  subroutine negate(b)
    real(8) :: b(n,n)
    integer :: i, j
    do j = 1, n
      do i = 1, n
        b(i,j) = sign(b(i,j), -1d0)
      end do
    end do
  end subroutine

  subroutine smooth(x, y, clears)
    real(8) :: x(n), y(n)
    logical :: clears
    integer :: i
    do i = 2, n
      y(i) = y(i-1)/2 + x(i)
      if (clears) x(i) = 0
    end do
  end subroutine

  subroutine grow(y)
    real(8) :: y(n)
    integer :: i
    do i = 2, n
      y(i) = secret%factor*y(i-1) + 1
    end do
  end subroutine
end module

subroutine pass_read_only(a, b, clears)
  use private_parts
  implicit none
  integer, parameter :: sign = -1
  real(8), intent(in) :: a(n,n)
  real(8) :: b(n,n)
  logical :: clears
  type(offset) :: shift
  integer :: j
  call double(a, b, clears)
  call negate(b)
  print *, b(2,3)
  call double(guarded, b, clears)
  call negate(b)
  print *, b(3,4)
  shift%by = 5
  call negate(b)
  call flip(b, shift)
  print *, b(4,5)
  call negate(b)
  call negate(b)
  print *, sign*b(5,6)
  do j = 1, n
    call smooth(a(:,j), b(:,j), clears)
  end do
  print *, b(6,7)
  do j = 1, n
    call grow(b(:,j))
  end do
  print *, b(7,8)
end subroutine

subroutine unusual_arguments
  use private_parts, only: n
  real(8) :: a(n,n), b(n,n)
  a = 3
  call pass_read_only(a, b, .false.)
end subroutine
