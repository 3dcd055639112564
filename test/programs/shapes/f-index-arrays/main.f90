! Reads through index arrays, with arguments and shapes that differ from call to call.
module mesh
  implicit none
  integer, parameter :: n = 480
  integer, allocatable :: corners(:,:)
contains
  subroutine connect(reach)
    integer, intent(in) :: reach
    integer :: e
    if (allocated(corners)) deallocate (corners)
    allocate (corners(3,n))
    do e = 1, n
      corners(1,e) = e
      corners(2,e) = min(n, e + reach)
      corners(3,e) = max(1, e - 2*reach)
    end do
  end subroutine

  subroutine average(field, mean)
    real(8), intent(in) :: field(:,:)
    real(8), intent(out) :: mean(:)
    integer :: e, c, node
    do e = 1, n  ! expect: parallel
      mean(e) = 0
      do c = 1, 3
        node = corners(c,e)
        mean(e) = mean(e) + field(1,node)/4 - field(2,node)/8
      end do
    end do
  end subroutine
end module

subroutine pick(count, rows, table, from, to)
  implicit none
  integer :: count, rows, table(count), i
  real(8) :: from(rows,*), to(count)
  do i = 1, count  ! expect: parallel
    to(i) = to(i) + from(1,table(i))
  end do
end subroutine

program indices
  use mesh
  implicit none
  real(8) :: field(2,n), mean(n)
  integer :: forward(n/2), backward(n/2), round, i

  do i = 1, n/2
    forward(i) = i
    backward(i) = n/2 + 1 - i
  end do
  mean = 1
  call connect(2)
  do round = 1, 40
    do i = 1, n
      field(1,i) = mean(i)/2 + mod(i, 13)
      field(2,i) = mod(i*round, 7)
    end do
    if (round == 15) call connect(70)
    if (round == 25) corners(2,3) = 333
    call average(field, mean)
    call pick(n/2, 2, forward, field, mean)
    call pick(n/2, 2 + 2*mod(round, 2), backward, field, mean)
    print '(es18.10)', sum(mean*[(mod(i, 9), i = 1, n)])
  end do
  call changing_scalars
end program
