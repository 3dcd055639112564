! Arrays that loops walk together share one template, across procedures, and the others get their own.
! RUN: pcc %s --pass-pipeline=analyze-dependences --emit=mlir | pcc - --pass-pipeline=unify-distribution | FileCheck %s

! CHECK:      dist.template @[[GRID:[a-z0-9]+]] {
! CHECK-DAG:    dist.align @{{.*}}old dim 2
! CHECK-DAG:    dist.align @{{.*}}new dim 2
! CHECK:      dist.template @[[LINE:[a-z0-9]+]] {
! CHECK-NEXT:   dist.align @{{.*}}line dim 1
! CHECK-NEXT: }
module state
  real :: old(500, 500), new(500, 500), line(100000)
end module

! CHECK-LABEL: loop.proc @step_
! CHECK:       placement = {{.*}}key = "{{.*}}new", level = 0, offset = 1, order = "concurrent", {{.*}}template = "[[GRID]]"}
! CHECK:       code = "inside-partition"
subroutine step()
  use state
  do j = 1, 498
    do i = 1, 500
      new(i, j + 1) = old(i, j) + old(i, j + 2)
    end do
  end do
end

! CHECK-LABEL: loop.proc @MAIN__
program main
  use state
  do k = 1, 100
    call step()
    ! CHECK: placement = {{.*}}key = "{{.*}}old", level = 1, offset = 0, order = "concurrent", {{.*}}template = "[[GRID]]"}
    do j = 1, 500
      do i = 1, 500
        old(i, j) = new(i, j)
      end do
    end do
  end do
  ! CHECK: placement = {{.*}}key = "{{.*}}line", level = 0, {{.*}}template = "[[LINE]]"}
  do i = 1, 100000
    line(i) = sqrt(real(i))
  end do
  print *, old, line
end
