! MATMUL and reductions along a dimension are called slab by slab; MAXLOC and NORM2 become loops.
! RUN: pcc %s --pass-pipeline=expand-array-operations --emit=source --print=ir | grep -v '^ *!' | FileCheck %s
! RUN: pcc %s --pass-pipeline='expand-array-operations{fp-model=strict}' --emit=source --print=ir \
! RUN:   | grep -v '^ *!' | FileCheck %s --check-prefix=STRICT

module arrays
  real :: a(200, 200), b(200, 200), c(200, 200), v(200), s
  integer :: row
contains
  ! CHECK-LABEL: subroutine multiply
  ! CHECK:       do [[J:[a-z_]+]] = 1, 200, 64
  ! CHECK-NEXT:    c(:, [[J]]:min([[J]] + 63, 200)) = matmul(a, b(:, [[J]]:
  ! STRICT-LABEL: subroutine multiply
  ! STRICT-NEXT:  c = matmul(a, b)
  subroutine multiply
    c = matmul(a, b)
  end subroutine

  ! CHECK-LABEL: subroutine in_place
  ! CHECK-NEXT:  c = matmul(c, b)
  subroutine in_place
    c = matmul(c, b)
  end subroutine

  ! CHECK-LABEL: subroutine rows
  ! CHECK:       = sum(a([[J]]:min([[J]] + 63, 200), :), 2)
  subroutine rows
    v = sum(a, 2)
  end subroutine

  ! CHECK-LABEL: subroutine pivot
  ! CHECK:       if (abs(v([[I:[a-z_0-9]+]])) > [[BEST:[a-z_]+]]) then
  ! CHECK-NEXT:    [[BEST]] = abs(v([[I]]))
  ! CHECK-NEXT:    [[AT:[a-z_0-9]+]] = [[I]]
  ! CHECK:       [[AT]] = [[AT]] - 9
  subroutine pivot
    row = maxloc(abs(v(10:)), 1)
  end subroutine

  ! CHECK-LABEL: subroutine length
  ! CHECK:       + v([[I]])**2
  ! CHECK:       = sqrt(
  ! CHECK:       = norm2(v)
  ! STRICT-LABEL: subroutine length
  ! STRICT-NEXT:  s = norm2(v)
  subroutine length
    s = norm2(v)
  end subroutine
end module
