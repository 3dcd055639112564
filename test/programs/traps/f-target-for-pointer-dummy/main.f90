! A pointer dummy with INTENT(IN) may be given a target, at which it then points.
module fields
  implicit none
  integer, parameter :: n = 500
  integer, target :: store(n)
contains
  subroutine follow(p)
    integer, pointer, intent(in) :: p(:)
    integer :: i
    do i = 2, n ! expect: serial
      store(i) = mod(p(i - 1)*3 + store(i), 1013)
    end do
  end subroutine

  subroutine fill(p)
    integer, pointer, intent(in) :: p(:)
    integer :: i
    do i = 1, n ! expect: parallel
      p(i) = mod(i*i, 401)
    end do
  end subroutine
end module

program target_for_pointer_dummy
  use fields
  implicit none
  call fill(store)
  print *, sum(store), store(n)
  call follow(store)
  print *, sum(store), store(n)
end program
