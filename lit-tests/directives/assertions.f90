! RUN: pcc %s %report | FileCheck %s
! RUN: pcc %s --communication=runtime --emit=source | FileCheck %s --check-prefix=MPI
! Each assertion lifts the obstacle that the same loop has without it.
program assertions
  implicit none
  integer, parameter :: n = 100000
  integer :: i, j, k, at(n), m
  real(8) :: a(n), b(n), w(50), s, t
  read *, k, m, at, b

  ! CHECK: :[[@LINE+2]]: loop in assertions is serial
  ! CHECK: add the directive `pcc independent(a)`
  do i = 1, n
    a(at(i)) = b(i)
  end do
  print *, a

  ! CHECK: :[[@LINE+3]]: loop in assertions is parallel{{.*}}, partitioned
  ! MPI: call pcc_prepare_array(pcc_merge, a(1)
  !$pcc independent
  do i = 1, n
    a(at(i)) = a(at(i)) * b(i) + 1
  end do

  ! CHECK: :[[@LINE+2]]: loop in assertions is parallel{{.*}}, partitioned
  !$PCC INDEPENDENT(A)
  do i = 1, n / 2
    a(i) = a(i + k)
  end do

  ! CHECK: :[[@LINE+4]]: loop in assertions is parallel{{.*}}, partitioned
  ! CHECK: private: {{.*}}t
  !$pcc private(w, &  ! The two inner loops agree, which pcc cannot know.
  !$pcc&  t)
  do i = 1, n
    do j = 1, m
      w(j) = b(i) + j
    end do
    if (k > 0) t = w(k)
    if (m > 0) a(i) = t
  end do

  ! CHECK: :[[@LINE+3]]: loop in assertions is parallel{{.*}}, partitioned
  ! CHECK: sum: s
  !$pcc reduction(+: s)
  do i = 1, n
    t = s + b(i)
    s = t
  end do

  ! CHECK: :[[@LINE+3]]: loop in assertions is serial
  ! CHECK-NEXT: a directive keeps it serial ({{.*}}:[[@LINE+1]]) [kept-serial]
  !$pcc serial
  do i = 1, n
    s = s + a(i)
  end do

  ! CHECK: :[[@LINE+2]]: loop in assertions is parallel{{.*}}, partitioned
  !$pcc divide
  do i = 1, 50
    b(i) = 0
  end do

  ! Scratch is not taken to be independent.
  ! CHECK: :[[@LINE+2]]: loop in assertions is serial
  !$pcc independent
  do i = 1, n
    if (b(i) > 0) w(k) = b(i)
    a(i) = w(m)
  end do
  print *, a, b, s
end
