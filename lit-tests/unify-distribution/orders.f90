! Each nest runs in the way that leaves the data where it is.
! RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution %report | FileCheck %s

program main
  real :: u(900, 900), v(900, 900)
  do k = 1, 100
    ! CHECK: :[[@LINE+2]]: loop in main is parallel
    ! CHECK: placement: concurrent on template [[GRID:[a-z0-9]+]]
    do j = 1, 900
      do i = 1, 900
        u(i, j) = v(i, j) + k
      end do
    end do

    ! CHECK:      :[[@LINE+4]]: loop in main is parallel
    ! CHECK-NEXT: [other-level]
    ! CHECK:      :[[@LINE+3]]: loop in main is parallel
    ! CHECK-NEXT: placement: concurrent on template [[GRID]]
    do i = 1, 20
      do j = i, 900
        v(i, j) = exp(u(i, j))
      end do
    end do

    ! CHECK:      :[[@LINE+3]]: loop in main is parallel
    ! CHECK-NEXT: [on-owner]
    ! CHECK:      placement: owner on template [[GRID]]
    do i = 1, 900
      u(i, 1) = u(i, 2)
    end do

    ! CHECK: :[[@LINE+2]]: loop in main is pipeline
    ! CHECK: placement: pipelined on template [[GRID]]
    do j = 2, 900
      do i = 2, 900
        v(i, j) = v(i - 1, j) + v(i, j - 1) + u(i, j)
      end do
    end do
  end do
  print *, v
end
