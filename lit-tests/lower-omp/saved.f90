! Under -fno-automatic every local is static, but only a SAVE lets it be per thread, and lanes would be shared.
! RUN: pcc --target=openmp --parallelize=always -fno-automatic --emit=source %s | %code | FileCheck %s

! CHECK-LABEL: subroutine norm
! CHECK:      save i
! CHECK-NEXT: !$omp threadprivate(i)
! CHECK-NOT:  pcc_lanes
subroutine norm(column, total)
  real(8) :: column(1000), total
  integer :: i
  do i = 1, 1000
    total = total + column(i)**2
  end do
end subroutine

! CHECK-LABEL: program main
! CHECK: !$omp parallel do
program main
  real(8) :: a(1000, 1000), totals(1000)
  read *, a, totals
  do j = 1, 1000
    call norm(a(1, j), totals(j))
  end do
  print *, totals
end program
