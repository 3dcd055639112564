! Every kind of reduction in Fortran, and statements that only look like one.
! RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

! CHECK-LABEL: loop in arithmetic is parallel{{$}}
! CHECK-DAG:   {{^ *}}sum: s, z
! CHECK-DAG:   {{^ *}}product: p
! CHECK-DAG:   {{^ *}}min: low
! CHECK-DAG:   {{^ *}}max: high
subroutine arithmetic(a, n, results)
  real :: a(n), results(5), low
  complex :: z
  s = 0; z = 0; p = 1; low = 0; high = 0
  do i = 1, n
    s = a(i) + s - 1
    z = z + cmplx(a(i), 1)
    p = p*a(i)
    low = min(low, a(i))
    if (abs(a(i)) > high) high = abs(a(i))
  end do
  results = [s, abs(z), p, low, high]
end

! CHECK-LABEL: loop in truth is parallel{{$}}
! CHECK-DAG:   {{^ *}}and: every
! CHECK-DAG:   {{^ *}}or: some
! CHECK-DAG:   {{^ *}}eqv: even
! CHECK-DAG:   {{^ *}}neqv: odd
subroutine truth(a, n, results)
  logical :: a(n), results(4), every, some, even, odd
  every = .true.; some = .false.; even = .true.; odd = .false.
  do i = 1, n
    every = every .and. a(i)
    some = a(i) .or. some
    even = even .eqv. a(i)
    odd = odd .neqv. a(i)
  end do
  results = [every, some, even, odd]
end

! CHECK-LABEL: loop in bits is parallel{{$}}
! CHECK-DAG:   bit_and: k1
! CHECK-DAG:   bit_or: k2
! CHECK-DAG:   bit_xor: k3
function bits(m, n)
  integer :: m(n)
  k1 = -1; k2 = 0; k3 = 0
  do i = 1, n
    k1 = iand(k1, m(i))
    k2 = ior(m(i), k2)
    k3 = ieor(k3, m(i))
  end do
  bits = k1 + k2 + k3
end

! CHECK-LABEL: loop in lowest is parallel{{$}}
! CHECK-NEXT:  location: at
! CHECK-NEXT:  min: best
function lowest(a, n)
  real :: a(n)
  integer :: at
  best = a(1); at = 1
  do i = 2, n
    if (a(i) < best) then
      best = a(i)
      at = i
    end if
  end do
  lowest = at
end

! CHECK-LABEL: loop in running_sum is serial
! CHECK-NEXT:  `s` carries its value
subroutine running_sum(a, n)
  real :: a(n)
  s = 0
  do i = 1, n
    s = s + a(i)
    a(i) = s
  end do
end

! CHECK-LABEL: loop in alternating is serial
function alternating(a, n)
  real :: a(n)
  alternating = 0
  do i = 1, n
    alternating = a(i) - alternating
  end do
end

! CHECK-LABEL: loop in horner is serial
function horner(a, n, x)
  real :: a(n)
  horner = 0
  do i = 1, n
    horner = horner*x
    horner = horner + a(i)
  end do
end

! Each step truncates.
! CHECK-LABEL: loop in k_truncated is serial
function k_truncated(a, n)
  real :: a(n)
  k_truncated = 0
  do i = 1, n
    k_truncated = k_truncated + a(i)
  end do
end
