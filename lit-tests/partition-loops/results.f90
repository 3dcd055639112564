! The values that ranks combine after a partition.
! RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution,partition-loops --emit=mlir | FileCheck %s

! CHECK-LABEL: loop.proc @total_
! CHECK:       } results {
! CHECK-NEXT:    mpi.allreduce sum {
! CHECK-NEXT:      loop.ref @total.s
! CHECK-NOT:     mpi.allreduce
function total(a, n)
  real :: a(n)
  s = 0
  do i = 1, n
    private = a(i)
    s = s + private**2
  end do
  total = s
end

! A location follows its extreme, in whatever order they are assigned.
! CHECK-LABEL: loop.proc @highest_
! CHECK:       mpi.allreduce max {
! CHECK-NEXT:    loop.ref @highest.best
! CHECK:       mpi.allreduce with {
! CHECK-NEXT:    loop.ref @highest.k
function highest(a, n)
  real :: a(n)
  best = 0; k = 0
  do i = 1, n
    if (a(i) > best) then
      k = i
      best = a(i)
    end if
  end do
  highest = k
end

! CHECK-LABEL: loop.proc @after_
! CHECK:       dist.partition {{.*}}keeps_index
! CHECK:       mpi.allreduce last {
! CHECK-NEXT:    loop.ref @after.t
function after(a, n)
  real :: a(n)
  do i = 1, n
    t = 2*i
    a(i) = t
  end do
  after = t + i
end

! CHECK-LABEL: loop.proc @fullest_
! CHECK:       mpi.allreduce sum {
! CHECK:         loop.ref @fullest.bins
! CHECK:         loop.int 16
function fullest(k, n)
  integer :: k(n), bins(16)
  bins = 0
  do i = 1, n
    bins(k(i)) = bins(k(i)) + 1
  end do
  fullest = maxval(bins)
end
