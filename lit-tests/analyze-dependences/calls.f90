! A call stands for what its callee touches, mapped through the arguments.
! RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

subroutine scale(v, n)
  real :: v(*)
  do k = 1, n
    v(k) = 2*v(k)
  end do
end

! CHECK-LABEL: loop in columns is parallel
subroutine columns(a)
  real :: a(50, 60)
  do j = 1, 60
    call scale(a(1, j), 50)
  end do
end

! This test fails when the program runs.
! CHECK-LABEL: loop in columns_and_one_more is parallel if a run-time test passes
! CHECK-NEXT:  test: the rows of `a` do not overlap
subroutine columns_and_one_more(a)
  real :: a(50, 60)
  do j = 1, 59
    call scale(a(1, j), 51)
  end do
end

subroutine square(x, y)
  y = x*x
end

! CHECK-LABEL: loop in output_argument is parallel{{$}}
! CHECK-NEXT:  private: t
subroutine output_argument(a, n)
  real :: a(n)
  do i = 1, n
    call square(a(i), t)
    a(i) = t
  end do
end

subroutine tally(x)
  common /totals/ total
  total = total + x
end

! CHECK-LABEL: loop in sum_in_callee is parallel{{$}}
! CHECK-NEXT:  sum: total
subroutine sum_in_callee()
  common /totals/ total
  do i = 1, 1000
    call tally(real(i))
  end do
end

function next()
  integer, save :: state = 1
  state = mod(75*state, 65537)
  next = state
end

! CHECK-LABEL: loop in saved_state is serial
! CHECK-NEXT:  `state` carries its value
subroutine saved_state(a, n)
  real :: a(n)
  do i = 1, n
    a(i) = next()
  end do
end
