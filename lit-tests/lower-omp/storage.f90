! Large arrays stay off the stack, and scratch that a callee names is per thread.
! RUN: pcc --target=openmp --emit=source %s | %code | FileCheck %s

! CHECK-LABEL: module lines
! CHECK:       real :: line(100)
! CHECK-NEXT:  !$omp threadprivate(line)
module lines
  real :: line(100)
  real :: out(1000)
contains
  real function ends()
    ends = line(1) + line(100)
  end function
end module

! CHECK-LABEL: program main
! CHECK:       real(4), allocatable :: pcc_my_big(:)
! CHECK:       save big{{$}}
program main
  use lines
  real :: big(1000000)
  real, save :: kept(1000000)
  ! CHECK: !$omp parallel default(none) shared(kept, out) private(pcc_my_big
  ! CHECK: allocate (pcc_my_big(1:1000000))
  ! CHECK: !$omp do private(j) schedule(static)
  ! CHECK:   pcc_my_big(j) = i + j
  ! CHECK: deallocate (pcc_my_big)
  do i = 1, 1000
    do j = 1, 1000000
      big(j) = i + j
    end do
    do j = 1, 100
      line(j) = big(1000*j)
    end do
    out(i) = ends() + kept(i)
  end do
  print *, out(7)
end program
