! Inner loops are offered to a process grid only if nearly all work on their arrays can follow it.
! RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution --emit=mlir | FileCheck %s
! RUN: pcc %s --pass-pipeline='analyze-dependences,unify-distribution{grid=1}' --emit=mlir | not grep 'inner = '
! RUN: pcc %s --pass-pipeline='analyze-dependences,unify-distribution{grid=2}' --emit=mlir \
! RUN:   | FileCheck %s --check-prefix=FORCED

! CHECK:      dist.align @{{.*}}new dim 3
! CHECK:      cutting = {halo = 2 : i64}
! CHECK:      cutting = {halo = 4 : i64}
! FORCED:     cutting = {forced, halo = 2 : i64}
module state
  real :: old(300, 300, 300), new(300, 300, 300), sums(900, 900)
end module

! CHECK-LABEL:  loop.proc @smooth_
! CHECK:        placement = {inner = [{index = "smooth.j", leads, offset = 0, template = "[[J:t[0-9]]]"}, {index = "smooth.i", leads,
! FORCED-LABEL: loop.proc @smooth_
! FORCED:       placement = {inner = [{index = "smooth.j", {{[^]{]*}}], key
subroutine smooth()
  use state
  do k = 2, 299
    do j = 3, 298
      do i = 1, 300
        new(i, j, k) = old(i, j - 2, k) + old(i, j + 2, k) + old(i, j, k - 1) + old(i, j, k + 1)
      end do
    end do
  end do
  do k = 1, 300
    do j = 1, 300
      do i = 1, 300
        old(i, j, k) = new(i, j, k)
      end do
    end do
  end do
end

! A boundary plane follows the grid with its own loop.
! CHECK-LABEL: loop.proc @floor_
! CHECK:       placement = {inner = [{index = "floor.j", leads, offset = 0, template = "[[J]]"}, {{.*}} order = "owner"
subroutine floor()
  use state
  do j = 1, 300
    do i = 1, 300
      old(i, j, 1) = old(i, j, 2)
    end do
  end do
end

! The first nest could follow a grid, but the second could not.
! CHECK-LABEL:  loop.proc @scan_
! CHECK-NOT:    inner =
! CHECK-LABEL:  loop.proc @MAIN__
! FORCED-LABEL: loop.proc @scan_
! FORCED:       placement = {inner = [{index = "scan.i", leads,
subroutine scan()
  use state
  do j = 1, 900
    do i = 1, 900
      sums(i, j) = sums(i, j) + i
    end do
  end do
  do j = 1, 900
    do i = 2, 900
      sums(i, j) = sums(i, j) + sums(i - 1, j)
    end do
  end do
end

program main
  use state
  do n = 1, 100
    call smooth()
    call floor()
    call scan()
  end do
  print *, old, sums
end
