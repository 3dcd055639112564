program main
  use grid
  implicit none
  interface
    subroutine scale(values, count) bind(c)
      real(8) :: values(*)
      integer, value :: count
    end subroutine
  end interface
  call fill()
  call scale(u, n)
  print '(f0.1)', sum(u)
end program
