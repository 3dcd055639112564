! RUN: pcc %s --emit=source --communication=runtime | grep -v '^!' | FileCheck %s
! RUN: pcc %s --emit=source --communication=runtime --locality=never | grep -v '^!' | FileCheck %s --check-prefix=APART
! APART-NOT: pcc_in_slabs

module grids
  integer :: n
  real(8) :: u(500,4000), r(500,4000), total
end module

! Each rank computes the plane of u before its block, so only r travels.
! CHECK-LABEL: subroutine shifts
! CHECK:      if (pcc_in_slabs(
! CHECK:      call pcc_array(u,
! CHECK-NEXT: call pcc_overwrites(8, pcc_along(4000, -1, -1),
! CHECK-NEXT: call pcc_array(r,
! CHECK-NEXT: call pcc_reads(8, pcc_along(4000, -2, -1),
! CHECK-NEXT: call pcc_writes(8, pcc_along(4000, -1, -1),
! CHECK:      pcc_first1 = max(1_8, pcc_slab_first - 1)
! CHECK:      pcc_first2 = max(2_8, pcc_slab_first)
! CHECK:      do pcc_front =
! CHECK:      else
! CHECK-COUNT-2: call pcc_divide()
subroutine shifts
  use grids
  do j = 1, n
    do i = 1, 500
      u(i,j) = sqrt(r(i,j))
    end do
  end do
  do j = 2, n
    do i = 1, 500
      r(i,j) = u(i,j-1) + u(i,j)
    end do
  end do
end subroutine

! A plane that two ranks computed would count twice in the sum.
! CHECK-LABEL: subroutine sums
! CHECK-NOT:  pcc_in_slabs
! CHECK:      end subroutine
subroutine sums
  use grids
  do j = 1, n
    do i = 1, 500
      u(i,j) = sqrt(r(i,j))
      total = total + u(i,j)
    end do
  end do
  do j = 2, n
    do i = 1, 500
      r(i,j) = u(i,j-1) + u(i,j)
    end do
  end do
end subroutine

program halos
  use grids
  read *, n
  r = 1
  do it = 1, 100
    call shifts
    call sums
  end do
  print *, total, u(1,1)
end program
