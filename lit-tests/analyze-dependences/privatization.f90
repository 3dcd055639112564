! Private variables, and those whose last value is read after the loop.
! RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

! CHECK-LABEL: loop in scalar is parallel{{$}}
! CHECK-NEXT:  private: t
subroutine scalar(a, n)
  real :: a(n)
  do i = 1, n
    t = a(i) + 1
    a(i) = t*t
  end do
end

! CHECK-LABEL: loop in both_arms is parallel{{$}}
! CHECK-NEXT:  private: t
subroutine both_arms(a, n)
  real :: a(n)
  do i = 1, n
    if (a(i) > 0) then
      t = 1
    else
      t = -1
    end if
    a(i) = t
  end do
end

! CHECK-LABEL: loop in one_arm is serial
! CHECK-NEXT:  `t` carries its value {{.*}} [carried-scalar]
subroutine one_arm(a, n)
  real :: a(n)
  t = 0
  do i = 1, n
    if (a(i) > 0) t = a(i)
    a(i) = t
  end do
end

! CHECK-LABEL: loop in last_value is parallel{{$}}
! CHECK-NEXT:  last value: t
function last_value(a, n)
  real :: a(n)
  do i = 1, n
    t = a(i) + 1
    a(i) = t*t
  end do
  last_value = t
end

! CHECK-LABEL: loop in last_match is parallel{{$}}
! CHECK-NEXT:  conditional last value: k
function last_match(a, n)
  real :: a(n)
  k = 0
  do i = 1, n
    if (a(i) > 0) k = i
  end do
  last_match = k
end

subroutine note(x, i, k)
  if (x > 0) k = i
end

! A callee cannot record which iteration it was that set `k`.
! CHECK-LABEL: loop in last_noted is serial
! CHECK-NEXT:  only some iterations set `k`{{.*}} [conditional-last-value]
function last_noted(a, n)
  real :: a(n)
  k = 0
  do i = 1, n
    call note(a(i), i, k)
  end do
  last_noted = k
end

! CHECK:      :[[@LINE+4]]: loop in work_array is parallel{{$}}
! CHECK-NEXT: private: {{.*}}work
subroutine work_array(a, n)
  real :: a(n, n), work(n)
  do i = 1, n
    do j = 1, n
      work(j) = a(j, i)
    end do
    do j = 1, n
      a(j, i) = work(n + 1 - j)
    end do
  end do
end

! The last element that it reads is the one that the iteration before wrote.
! CHECK: :[[@LINE+3]]: loop in stale_work_array is serial
subroutine stale_work_array(a, n)
  real :: a(n, n), work(n)
  do i = 1, n
    do j = 1, n - 1
      work(j) = a(j, i)
    end do
    do j = 1, n
      a(j, i) = work(j)
    end do
    work(n) = a(1, i)
  end do
end
