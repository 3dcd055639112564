! RUN: pcc %s %report | FileCheck %s
! RUN: pcc %s --emit=mlir | FileCheck %s --check-prefix=IR
! A layout picks the level of each nest, the process grid and the size of the blocks.
program layouts
  integer, parameter :: n = 1000
  real :: rows(n, n), tiles(n, n), dealt(n, n)
  !$pcc distribute rows(block, *), tiles(block, block), dealt(*, cyclic(4))

  ! CHECK: :[[@LINE+3]]: loop in layouts is parallel{{$}}
  ! CHECK: :[[@LINE+3]]: loop in layouts is parallel, partitioned
  ! IR-DAG: dist.align @layouts.rows dim 1
  do j = 1, n
    do i = 1, n
      rows(i, j) = i + j
    end do
  end do

  ! CHECK: :[[@LINE+2]]: loop in layouts is parallel, partitioned
  ! IR-DAG: inner = [{index = "layouts.i", leads
  do j = 1, n
    do i = 1, n
      tiles(i, j) = i * j
    end do
  end do

  ! IR-DAG: cyclic = 4
  ! IR-DAG: forced
  do j = 1, n
    do i = 1, n
      dealt(i, j) = i - j
    end do
  end do
  print *, rows, tiles, dealt
end
