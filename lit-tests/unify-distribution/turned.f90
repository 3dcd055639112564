! A nest follows its data with an inner loop, and is still placed as a whole.
! RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution --emit=mlir | FileCheck %s

! CHECK:      dist.template @[[J:t[0-9]]] {
! CHECK-NEXT:   dist.align @{{.*}}u dim 2
! CHECK:      cutting = {forced
program main
  real :: u(300, 300, 300)
  do n = 1, 100
    ! CHECK: loop.for @main.j {{.*}}placement = {{.*}}template = "[[J]]"}, verdict
    do j = 1, 300
      do k = 2, 300
        do i = 2, 300
          u(i, j, k) = u(i - 1, j, k) + u(i, j, k/2)
        end do
      end do
    end do
    ! CHECK: loop.for @main.k {{.*}}placement = {inner = [{index = "main.j", leads, offset = 0, template = "[[J]]"}
    do k = 1, 300
      do j = 1, 300
        do i = 1, 300
          u(i, j, k) = 0.5*u(i, j, k) + 1
        end do
      end do
    end do
  end do
  print *, u(9, 9, 9)
end
