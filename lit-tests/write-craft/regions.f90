! RUN: pcc %s --target=craft --emit=source | FileCheck %s
module state
  real :: u(100000)
  ! CHECK:      {{^ +}}real :: u(100000)
  ! CHECK-NEXT: {{^!DIR\$}} SHARED u(:BLOCK)
end module

program regions
  use state
  integer :: counts(0:9)
  ! CHECK:      {{^ +!DIR\$}} MASTER
  ! CHECK-NEXT: {{^ +}}read *, n, u
  ! CHECK-NEXT: {{^ +!DIR\$}} END MASTER, COPY(n)
  read *, n, u
  ! A slow processor must have read the element before processor 0 changes it.
  ! CHECK:      {{^ +}}first = u(1)
  ! CHECK-NEXT: {{^ +!DIR\$}} BARRIER
  ! CHECK-NEXT: {{^ +!DIR\$}} MASTER
  ! CHECK-NEXT: {{^ +}}u(1) = 0
  first = u(1)
  u(1) = 0

  ! CHECK:      {{^ +!DIR\$}} DOSHARED (i) ON u(i)
  ! CHECK:      {{^ +!DIR\$}} CRITICAL
  ! CHECK-NEXT: {{^ +}}counts(int(t)) = counts(int(t)) + 1
  ! CHECK-NEXT: {{^ +!DIR\$}} END CRITICAL
  ! CHECK-NEXT: {{^ +}}if (i == n) [[LAST:[a-z_]+]] = t
  ! CHECK-NEXT: {{^ +}}end do
  ! CHECK-NEXT: {{^ +}}if (n >= 1) t = [[LAST]]
  do i = 1, n
    t = u(i) + first
    u(i) = t / 2
    counts(int(t)) = counts(int(t)) + 1
  end do
  print *, t, counts
end
