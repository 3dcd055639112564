! Each kind of sweep gets its own order, and its loop says which.
! RUN: pcc %s --pass-pipeline=analyze-dependences,restructure-nests --emit=mlir | FileCheck %s
! RUN: pcc %s --pass-pipeline=analyze-dependences,restructure-nests --emit=source | grep -v '! ' \
! RUN:   | FileCheck %s --check-prefix=TEXT

program main
  real(8) :: u(2000, 2000), v(2000, 2000)
  read *, n

  ! CHECK: restructured = "reordered in strips
  ! TEXT:      block
  ! TEXT:      !GCC$ ivdep
  ! TEXT-NEXT: do pcc_c4 =
  ! TEXT-NEXT:   u(pcc_row + pcc_c4, pcc_c2) = v(pcc_row + pcc_c4, pcc_c2)
  do i = 1, n
    do j = 1, n
      u(i, j) = v(i, j)
    end do
  end do

  ! CHECK: restructured = "unrolled and jammed
  ! TEXT: do pcc_c4 = 0, 7
  do j = 1, n
    do i = 2, n
      u(i, j) = u(i, j)/u(i - 1, j)
    end do
  end do

  ! CHECK: restructured = "skewed and jammed
  do j = 2, n
    do i = 2, n
      u(i, j) = u(i - 1, j) + u(i, j - 1)
    end do
  end do

  ! CHECK: restructured = "split at its pivot
  do k = 1, n
    do j = 1, n
      do i = 1, n
        u(i, j) = min(u(i, j), u(i, k) + u(k, j))
      end do
    end do
  end do

  ! CHECK: restructured = "tiled in time
  do k = 1, 100
    do j = 2, n - 1
      do i = 1, n
        v(i, j) = u(i, j - 1) + u(i, j + 1)
      end do
    end do
    do j = 2, n - 1
      do i = 1, n
        u(i, j) = v(i, j)
      end do
    end do
  end do

  ! This one is best as it is, and the last is too short.
  ! CHECK-NOT: restructured =
  do j = 1, n
    do i = 1, n
      v(i, j) = u(i, j)
    end do
  end do
  do i = 1, 3
    do j = 1, n
      u(i, j) = v(i, j)
    end do
  end do
  print *, u(n, n)
end program
