! Array statements between pointers and dummies, which need a temporary only when those are one array.
module steps
  implicit none
  integer, parameter :: n = 90
contains
  subroutine smooth(old, new)
    real(8), intent(in) :: old(0:, 0:)
    real(8), intent(inout) :: new(0:, 0:)
    new(1:n, 1:n) = 0.5d0*(old(1:n, 0:n-1) + old(1:n, 2:n+1))
  end subroutine

  subroutine shift(from, to)
    real(8), target :: from(:, :), to(:, :)
    to(:, 2:n) = from(:, 1:n-1) + 1
  end subroutine
end module

program swapped
  use steps
  implicit none
  real(8), pointer :: a(:, :), b(:, :), spare(:, :), whole(:), part(:)
  integer :: step, i

  allocate (a(0:n+1, 0:n+1), b(0:n+1, 0:n+1), whole(500))
  do i = 0, n + 1
    a(:, i) = mod(i*i, 17)
  end do
  b = a
  do step = 1, 6
    if (step == 5) b => a
    if (step < 3) call smooth(a, b)
    b(1:n, 1:n) = 0.5d0*(a(1:n, 0:n-1) + a(0:n-1, 2:n+1))
    spare => a
    a => b
    b => spare
    print '(3f14.6)', sum(a), a(n, n), a(3, n/2)
  end do
  call shift(a, b)
  print '(2f14.6)', sum(a), a(n, n - 2)

  whole = [(i, i = 1, 500)]
  part => whole(1:499)
  whole(2:500) = part
  print '(2f14.6)', sum(whole), whole(500)
end program
