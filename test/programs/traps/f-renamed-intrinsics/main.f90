! A module passes intrinsics on, and its user gives them other names, some of which belong to other intrinsics.
module basics
  intrinsic :: cos, int, maxval, abs
end module

program renamed_intrinsics
  use basics, only: sin => cos, whole => int, sum => maxval, magnitude => abs
  implicit none
  integer, parameter :: n = 200
  double precision :: a(n)
  integer :: k(n), i

  do i = 1, n ! expect: parallel
    a(i) = sin(dble(i))
    k(i) = whole(100*a(i))
  end do
  k = magnitude(k) + whole(sin(a))
  print *, k(7), k(n), sum(k), minval(k)
end program
