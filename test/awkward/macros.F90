#define N 3 + 1
#define BUMP(x) x = x + 1
program macros
  implicit none
  integer :: i, k
#ifdef NEVER
  real :: k
#else
  k = 0
#endif
  do i = 1, N
#if 1
    BUMP(k)
#else
    k = it's not read
#endif
  end do
#ifndef NEVER
  if (k > 2) then
#else
  if (k > 200) then
#endif
    k = k*N
  end if
  include 'lib/step.inc'
  print *, k
end program
