! What decides the subscripts is a temporary, or an element that one rank has set.
subroutine gather_above(y, x, column, least)
  real(8) :: y(24), x(5000), least
  integer :: column(24), i
  do i = 1, 24
    y(i) = 0
    if (i > least) y(i) = x(column(i))
  end do
end subroutine

subroutine gather_shifted(y, x, column, shift)
  real(8) :: y(24), x(5000)
  integer :: column(24), shift, i
  do i = 1, 24
    y(i) = x(column(i) + shift)
  end do
end subroutine

subroutine changing_scalars
  real(8) :: y(24), x(5000)
  integer :: column(24), shifts(6), i, k
  column = [(mod(1013*i, 4000) + 1, i = 1, 24)]
  do k = 3, 0, -1
    do i = 1, 5000
      x(i) = i + 10000*k
    end do
    call gather_above(y, x, column, 6d0*k)
    print *, sum(y)
  end do
  do k = 1, 3
    do i = 1, 6
      shifts(i) = 20*i*k
    end do
    do i = 1, 5000
      x(i) = i + k
    end do
    call gather_shifted(y, x, column, shifts(1))
    print *, sum(y)
  end do
end subroutine
