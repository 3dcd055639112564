! RUN: pcc %s %report | FileCheck %s
! RUN: pcc %s -DORDERED %report | FileCheck %s --check-prefix=ORDERED
! CHECK: is parallel
! ORDERED: [kept-serial]
real :: a(100000)
#ifdef ORDERED
!$pcc serial
#endif
do i = 1, 100000
  a(i) = i
end do
print *, a
end
