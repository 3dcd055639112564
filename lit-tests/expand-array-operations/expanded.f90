! Array operations become loops, which `--print=ir` shows.
! RUN: pcc %s --target=serial --emit=mlir | pcc - --pass-pipeline=expand-array-operations -o %t.mlir
! RUN: pcc %t.mlir --target=serial --emit=source --print=ir | grep -v '^ *!' | FileCheck %s

! While none of the loops is divided, the statements keep their text.
! RUN: pcc %t.mlir --target=serial --emit=source | diff - %s

module arrays
  real :: a(100), b(100), grid(50, 60), s
  real, allocatable :: grown(:)
contains
  ! CHECK-LABEL: subroutine sections
  ! CHECK:       do [[I:[a-z_0-9]+]] = 2, 100
  ! CHECK-NEXT:    b([[I]]) = a([[I]] - 1) + s
  ! CHECK:       do [[COLUMN:[a-z_0-9]+]] = 1, 60
  ! CHECK-NEXT:    do [[ROW:[a-z_0-9]+]] = 1, 50
  ! CHECK-NEXT:      grid([[ROW]], [[COLUMN]]) = sqrt(grid([[ROW]], [[COLUMN]]))
  subroutine sections()
    b(2:100) = a(1:99) + s
    grid = sqrt(grid)
  end subroutine

  ! CHECK-LABEL: subroutine masks
  ! CHECK:       do [[I:[a-z_0-9]+]] = 1, 100
  ! CHECK-NEXT:    if (a([[I]]) > s) then
  ! CHECK-NEXT:      a([[I]]) = s
  ! CHECK-NEXT:    else
  ! CHECK-NEXT:      b([[I]]) = a([[I]])
  ! CHECK:       do [[I:[a-z_0-9]+]] = 1, 50
  ! CHECK-NEXT:    grid([[I]], [[I]]) = a([[I]])
  subroutine masks()
    where (a > s)
      a = s
    elsewhere
      b = a
    end where
    forall (i = 1:50) grid(i, i) = a(i)
  end subroutine

  ! The sum is complete before any element changes.
  ! CHECK-LABEL: subroutine reductions
  ! CHECK:       do [[I:[a-z_0-9]+]] = 1, 100
  ! CHECK-NEXT:    [[SUM:[a-z_0-9]+]] = [[SUM]] + a([[I]])
  ! CHECK:       a([[I]]) = a([[I]])/[[SUM]]
  ! CHECK:       [[DOT:[a-z_0-9]+]] = [[DOT]] + a([[I]])*b([[I]])
  ! CHECK:       s = [[DOT]]
  subroutine reductions()
    a = a/sum(a)
    s = dot_product(a, b)
  end subroutine

  ! An assignment that may allocate its target stays for that case.
  ! CHECK-LABEL: subroutine reallocation
  ! CHECK:       if (allocated(grown)) then
  ! CHECK:         grown([[I:[a-z_0-9]+]]) = a(
  ! CHECK:       else
  ! CHECK-NEXT:    grown = a
  subroutine reallocation()
    grown = a
  end subroutine
end module
