! A program printed from its operations computes what it did.
! RUN: pcc --target=serial --print=ir -w %s -o %t && %t | FileCheck %s

class(*), allocatable :: any
integer :: a(3, 3) = 0

! The indices of DO CONCURRENT are its own.
! CHECK: 9 3 4 0 5 6 0 7 8 0
i = 9
n = 2
do concurrent (i=1:n, j=1:3)
  a(i, j) = i + 2*j
end do
print '(*(1x, i0))', i, a

! CHECK-NEXT: 1.00
! CHECK-NEXT: 2.00
! CHECK-NEXT: after 2.50
do x = 1, 2, 0.5
  if (x == 1.5) cycle
  print '(f4.2)', x
end do
print '(a, f5.2)', 'after', x

! CHECK-NEXT: else
do i = 1, 3
  check: if (i == 1) then
    if (n == 2) exit check
    print *, 'not left'
  else if (i == 2) then check
    go to 10
  else check
    print *, 'else'
10 end if check
end do

! CHECK-NEXT: integer 6
any = 5
select type (it => any)
type is (real)
  print *, 'real'
type is (integer)
  it = it + 1
  print '(a, i2)', 'integer', it
end select
end
