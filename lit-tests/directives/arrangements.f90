! RUN: pcc %s --parallelize=always --communication=runtime --emit=source | FileCheck %s
! An arrangement's shape weighs the cuts of the grid, and an alignment's offsets move the loops.
program arranged
  real :: a(60, 60), b(60, 60), c(0:59, 60)
  !hpf$ processors p(3, 0:1)
  !hpf$ template t(70, 70)
  !hpf$ distribute t(block, block) onto p
  !hpf$ align a(i, j) with t(i, j)
  !hpf$ align b(i, j) with t(2 + i, j - 5)
  !hpf$ align c(:, :) with t(4:63, :)

  ! CHECK:      call pcc_on([[COLUMNS:[0-9]]], 0)
  ! CHECK-NEXT: call pcc_weigh_cut(2)
  ! CHECK:      call pcc_on([[ROWS:[0-9]]], 0)
  ! CHECK-NEXT: call pcc_weigh_cut(3)
  do j = 1, 60
    do i = 1, 60
      a(i, j) = i + j
    end do
  end do
  ! CHECK: call pcc_on([[COLUMNS]], -5)
  ! CHECK: call pcc_on([[ROWS]], 2)
  do j = 6, 60
    do i = 1, 58
      b(i, j) = a(i + 2, j - 5)
    end do
  end do
  ! CHECK: call pcc_on([[COLUMNS]], 0)
  ! CHECK: call pcc_on([[ROWS]], 4)
  do j = 1, 60
    do i = 0, 50
      c(i, j) = a(i + 4, j)
    end do
  end do
  print *, b(9, 9), c(9, 9)
end
