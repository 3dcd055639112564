! A loop whose only obstacle is switched by a static flag is parallel while that flag is off.
! RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

module tracing
  logical :: verbose
contains
  ! CHECK-LABEL: loop in traced is parallel if a run-time test passes
  ! CHECK-NEXT:  test: `verbose` switches off
  subroutine traced(a)
    real :: a(1000)
    do i = 1, 1000
      a(i) = i
      if (verbose) print *, i
    end do
  end subroutine

  ! CHECK-LABEL: loop in switched_inside is serial
  subroutine switched_inside(a)
    real :: a(1000)
    do i = 1, 1000
      verbose = a(i) > 0
      if (verbose) print *, i
    end do
  end subroutine
end module
