! Declarations read distributed data, and what a loop leaves in a scalar, for their sizes and lengths.
program sizes_from_data
  implicit none
  integer :: length(100), i, last

  do i = 1, 100 ! expect: parallel
    length(i) = i
  end do
  call show_length(length)
  do i = 1, 100 ! expect: parallel
    last = i + 5
    length(i) = last
  end do
  block
    character(last) :: text
    real :: work(length(99))
    print *, len(text), size(work)
  end block
contains
  subroutine show_length(given)
    integer :: given(100)
    character :: text*(given(99))
    print *, len(text)
  end subroutine
end program
