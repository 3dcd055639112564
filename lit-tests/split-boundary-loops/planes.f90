! A nest that sets two boundary planes becomes one nest for each plane's owner.
! RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution --emit=mlir \
! RUN:   | pcc - --pass-pipeline=split-boundary-loops | FileCheck %s

program main
  real :: u(5000, 0:901)
  do k = 1, 100
    ! CHECK: order = "concurrent"
    do j = 1, 900
      do i = 1, 5000
        u(i, j) = u(i, j) + k
      end do
    end do

    ! CHECK:     loop.for {{.*}} order = "owner"
    ! CHECK:       loop.store
    ! CHECK-NOT:   loop.store
    ! CHECK:     loop.for {{.*}} order = "owner"
    ! CHECK:       loop.store
    ! CHECK-NOT:   loop.store
    do i = 1, 5000
      u(i, 0) = u(i, 900)
      u(i, 901) = u(i, 1)
    end do

    ! A value passes from one statement to the next in `t`, so this nest stays in one piece.
    ! CHECK:     loop.for {{.*}} order = "owner"
    ! CHECK-NOT: loop.for
    do i = 1, 5000
      t = u(i, 1)
      u(i, 0) = t*t
    end do
  end do
  print *, u
end
