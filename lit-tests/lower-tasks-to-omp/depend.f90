! Edges become tokens, scratch becomes private, and an index that is read later stays shared.
! RUN: pcc %s --target=openmp --emit=source | grep -v '^! ' | FileCheck %s

! CHECK-LABEL: subroutine repeated
! CHECK:       if ({{.*}}*n >= 166666) then
! CHECK-NEXT:  !$omp parallel
! CHECK:       else
! CHECK-NEXT:  do i = 1, n
subroutine repeated(n, x, y)
  do i = 1, n
    x = cos(x)
  end do
  do i = 1, n
    y = sin(y)
  end do
end subroutine

! CHECK-LABEL: program main
! CHECK:       !$omp parallel if({{.*}}*n >= 166666)
! CHECK-NEXT:  !$omp single
! CHECK-NEXT:  !$omp task depend(out: [[FIRST:pcc_task.*]]) private(i)
! CHECK-NEXT:  do i = 1, n
! CHECK:       !$omp task shared(j)
! CHECK:       !$omp task depend(in: [[FIRST]]) private(i)
program main
  read *, n, u, v, w, x, y
  call repeated(n, x, y)
  read *
  do i = 1, n
    u = cos(u)
  end do
  do j = 1, 2*n
    v = sin(v)
  end do
  do i = 1, n
    w = sin(w + u)
  end do
  print *, j, v, w, x, y
end program
