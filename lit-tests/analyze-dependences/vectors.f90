! Distance and direction vectors, which are exact on affine subscripts.
! RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

! CHECK-LABEL: loop in flow is serial
! CHECK-NEXT:  may read an element of `a` that an earlier one wrote ({{.*}}:[[@LINE+5]]) [carried-dependence]
! CHECK:       flow dependence on a: (3)
subroutine flow(a, n)
  real :: a(n)
  do i = 4, n
    a(i) = a(i - 3) + 1
  end do
end

! CHECK-LABEL: loop in anti is serial
! CHECK:       anti dependence on a: (1)
subroutine anti(a, n)
  real :: a(n)
  do i = 1, n - 1
    a(i) = a(i + 1)
  end do
end

! CHECK-LABEL: loop in output is serial
! CHECK:       output dependence on a: (1)
subroutine output(a, n)
  real :: a(n)
  do i = 1, n - 1
    a(i) = 1
    a(i + 1) = 2
  end do
end

! A distance counts iterations, in the order in which they run.
! CHECK-LABEL: loop in downwards is serial
! CHECK:       flow dependence on a: (2)
subroutine downwards(a, n)
  real :: a(n)
  do i = n - 4, 1, -2
    a(i) = a(i + 4)
  end do
end

! CHECK:      :[[@LINE+6]]: loop in skewed is pipeline
! CHECK:      flow dependence on a: (1, -2)
! CHECK-NEXT: :[[@LINE+5]]: loop in skewed is parallel{{$}}
subroutine skewed(a, n)
  real :: a(n, n)

  do i = 2, n
    do j = 1, n - 2
      a(j, i) = a(j + 2, i - 1)
    end do
  end do
end

! Where the distance varies, the vector gives its direction.
! CHECK-LABEL: loop in doubling is serial
! CHECK:       flow dependence on a: (<)
subroutine doubling(a, n)
  real :: a(2*n)
  do i = 1, n
    a(2*i) = a(i)
  end do
end

! CHECK-LABEL: loop in odd_and_even is parallel{{$}}
subroutine odd_and_even(a, n)
  real :: a(2*n + 3)
  do i = 1, n
    a(2*i) = a(2*i + 3)
  end do
end

! CHECK-LABEL: loop in halves is parallel{{$}}
subroutine halves(a, n)
  real :: a(2*n)
  do i = 1, n
    a(i) = a(i + n)
  end do
end

! CHECK-LABEL: loop in triangles is parallel{{$}}
subroutine triangles(a, n)
  real :: a(n, n)
  do i = 1, n
    do j = 1, i - 1
      a(j, i) = a(i, j)
    end do
  end do
end

! CHECK-LABEL: loop in scatter is serial
! CHECK:       output dependence on a: (<)
subroutine scatter(a, b, k, n)
  real :: a(n), b(n)
  integer :: k(n)
  do i = 1, n
    a(k(i)) = a(k(i))*b(i) + 1
  end do
end
