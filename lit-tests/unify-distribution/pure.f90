! A PURE procedure cannot call the runtime, so its loops stay whole.
! RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution %report | FileCheck %s

! CHECK:      loop in fill is parallel
! CHECK-NEXT: [not-editable]
pure subroutine fill(a, n)
  integer, intent(in) :: n
  real, intent(out) :: a(n)
  do i = 1, n
    a(i) = i
  end do
end
