! gfortran keeps the length of a function's result in static storage, so threads must not call it.
! RUN: pcc --target=openmp --parallelize=always %s %report | FileCheck %s
! CHECK: [not-thread-safe]
program main
  integer :: lengths(100)
  do i = 1, 100
    lengths(i) = len_trim(stars(i))
  end do
  print *, lengths(7)
contains
  function stars(n)
    character(n) :: stars
    stars = repeat('*', n)
  end function
end program
