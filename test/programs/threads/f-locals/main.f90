! Locals whose storage OpenMP changes: large ones, saved ones, and records that a call resets.
module things
  implicit none
  type sheet
    real(8) :: cells(1500, 1000)
  end type
  type tally
    real(8) :: total = 5
  end type
contains
  subroutine fresh_records()
    type(tally) :: many(1500000)
    many(7)%total = many(7)%total + 1
    print *, many(7)%total
  end subroutine

  pure real(8) function picked(n)
    integer, intent(in) :: n
    real(8) :: table(1500000)
    integer :: i
    do i = 1, n
      table(i) = i
    end do
    picked = table(n/2)
  end function

  subroutine restart(tallies, n)
    integer, intent(in) :: n
    type(tally), intent(out) :: tallies(n)
    integer :: i
    do i = 1, n  ! expect: parallel
      tallies(i)%total = tallies(i)%total + i
    end do
  end subroutine

  subroutine squares(column, n, total)
    integer :: n
    real(8) :: column(n), total
    save
    total = sum(column*column)
  end subroutine
end module

program main
  use things
  implicit none
  integer, parameter :: n = 500
  type(sheet) :: big
  type(tally) :: tallies(n)
  real(8) :: totals(n)
  integer :: i, round

  do i = 1, n
    big%cells(:, i) = i
  end do
  call fresh_records()
  call fresh_records()
  print *, picked(n)
  block
    real(8) :: scratch(1500000)
    scratch(1:n) = big%cells(1, 1:n)
    print *, scratch(n)
  end block
  do round = 1, 3
    call restart(tallies, n)
  end do
  print *, sum(tallies%total)
  call squares(big%cells(:, 1), n, totals(1))
  do i = 1, n
    call squares(big%cells(:, i), n, totals(i))
  end do
  do i = 1, int(sqrt(totals(1)))*int(sqrt(totals(1)))/2, round
    tallies(i)%total = i
  end do
  print *, sum(totals), sum(tallies%total), i
end program
