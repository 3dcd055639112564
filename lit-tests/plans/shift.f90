! RUN: pcc %s --emit=mlir -o %t.mlir --write-plan=%t.plan
! RUN: FileCheck %s < %t.plan
! CHECK:      loop {{.*}}shift.f90:[[#@LINE+30]] level 0 offset 0
! CHECK-NEXT: loop {{.*}}shift.f90:[[#@LINE+34]] level 0 offset 0
! CHECK:      array u halo dim 2 from left width 1 # {{.*}}shift.f90:[[#@LINE+33]]
! CHECK-NEXT: array rhs gatherv dim 2

! A plan that is read back gives itself again.
! RUN: pcc %s --emit=mlir -o %t.mlir --plan=%t.plan --write-plan=%t.again
! RUN: diff %t.plan %t.again

! One cell to the left, the second loop finds `u` at home.
! RUN: sed -e '/:38 level/s/offset 0/offset -1/' -e '/halo/d' %t.plan > %t.shifted
! RUN: pcc %s --plan=%t.shifted %report | FileCheck %s --check-prefix=SHIFTED
! SHIFTED: :38: loop in shift is parallel, partitioned
! SHIFTED: at offset -1
! SHIFTED-NOT: halo

! RUN: sed -e 's/level 0/level 1/' -e 's/dim 2/dim 1/' %t.plan > %t.rows
! RUN: pcc %s --plan=%t.rows %report | FileCheck %s --check-prefix=ROWS
! ROWS: :33: loop in shift is parallel{{$}}
! ROWS: [not-shared]
! ROWS: :34: loop in shift is parallel, partitioned

! RUN: sed '/halo/d' %t.plan > %t.short
! RUN: not pcc %s --plan=%t.short --emit=mlir 2>&1 | FileCheck %s --check-prefix=SHORT
! SHORT: error{{.*}}shift.f90:38 needs a transfer that the plan omits: `array u halo dim 2 from left width 1`

program shift
  integer, parameter :: n = 1000
  real :: u(n, n), rhs(n, n)
  read *, dt
  do i = 1, n
    do j = 1, n
      u(j, i) = i + j
    end do
  end do
  do i = 2, n
    do j = 2, n
      rhs(j, i) = u(j - 1, i - 1) * dt
    end do
  end do
  print *, rhs
end
