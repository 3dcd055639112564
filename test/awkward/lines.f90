! Statements that share lines, named constructs and array statements.
module shapes
  implicit none
contains
  subroutine nothing; end subroutine
  integer function sign_of(k); integer, intent(in) :: k
    if (k > 0) then; sign_of = 1; else if (k < 0) then; sign_of = -1; else; sign_of = 0; end if
  end function
  subroutine fill(a)
    integer :: a(:), i
    !GCC$ unroll 2
    do i = 1, size(a); a(i) = i*i; end do
  end subroutine
end module

use shapes
implicit none
integer :: i, j, size, a(6), b(6)
character(len=200) :: text
size = 0; call fill(a); b = 0 ! three on a line
call nothing
rows: do i = 1, 3
  ! The directive must stay on its loop.
  !GCC$ ivdep
  do j = 1, 3
    if (j == 2) cycle rows
    if (i == 3) &
      & exit rows
    size = size + i*j; &
    size = size + 1
  end do
end do rows
test: if (size == 1) then
  size = 10
else if (size == 2) then test
  size = 20
else &
  if (size > 2) then test
  size = size + 30
  if (size > 31) exit test
  size = 0
else test
  size = 40
end if test
pick: select case (sign_of(size))
case (:-1) pick; size = -size
case (0)
case default
  size = size + 1 ! the usual case
end select pick
where (a > 10) b = 1
where (a > 20)
  b = b + 2
elsewhere (a > 3)
  b = b + 4
elsewhere
  b = -1
end where
forall (i = 1:6, a(i) > 1) a(i) = a(7 - i)
do concurrent (i = 1:6)
  b(i) = b(i) + i
end do
block
  integer :: local
  local = 3
  associate (first => a(1)); first = first + local; end associate
end block
text = 'a string that is long enough to be cut in two when it is printed from the IR, &
       &because no line may be that long, with & and ! in it'
i = 0
10 i = i + 1
if (i < 3) go to 10
do
  i = i + 1; if (i > 5) exit
end do
print '(a)', trim(text)
print *, size, i, a, b, -2**2, 2**(-1), .not. i > 2 .eqv. .false.
end
