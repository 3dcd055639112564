! A callee writes what the procedure with the loop may not assign to, or even name.
module ledgers
  implicit none
  real(8), protected :: total = 0
  type ledger
    private
    real(8) :: balance = 0, entries(40) = 0
  end type
contains
  subroutine add_to_total(x)
    real(8) :: x
    total = total + x
  end subroutine

  subroutine enter(book, i)
    type(ledger) :: book
    integer :: i
    book%entries(i) = 2*i
    book%balance = book%balance + i
  end subroutine

  real(8) function worth(book, i)
    type(ledger) :: book
    integer :: i
    worth = book%entries(i) + book%balance
  end function
end module

subroutine encapsulated
  use ledgers
  implicit none
  type(ledger) :: book
  real(8) :: x(40)
  integer :: i
  do i = 1, 40
    call enter(book, i)
  end do
  do i = 1, 40
    x(i) = worth(book, 41 - i)
  end do
  do i = 1, 40
    call add_to_total(x(i))
  end do
  print *, total, x(3)
end subroutine
