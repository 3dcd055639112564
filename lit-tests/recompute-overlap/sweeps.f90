! Each loop along the line is clipped to a block, and those that fill a buffer reach as far as its readers do.
! RUN: pcc %s --pass-pipeline=recompute-overlap --emit=source | grep -v '^!' | FileCheck %s

! CHECK-LABEL: subroutine fluxes
! CHECK:       pcc_lo = 1
! CHECK-NEXT:  pcc_hi = n
! CHECK:       do j = max(1, pcc_lo - 1), min(n, pcc_hi + 1)
! CHECK:       do j = max(2, pcc_lo), min(n - 1, pcc_hi)
! CHECK:       do pcc_plane = max(1, pcc_lo), min(1, pcc_hi)
! CHECK-NEXT:  r(i, pcc_plane, k) = flux(pcc_plane + 1)
subroutine fluxes
  common u(50, 50, 50), r(50, 50, 50)
  real :: flux(50)
  integer, parameter :: n = 50
  do k = 1, 50
    do i = 1, 50
      do j = 1, n
        flux(j) = u(i, j, k)**2
      end do
      do j = 2, n - 1
        r(i, j, k) = flux(j + 1) - flux(j - 1)
      end do
      r(i, 1, k) = flux(2)
    end do
  end do
end subroutine

! A recurrence along the line cannot start in the middle.
! CHECK-LABEL: subroutine recurrence
! CHECK-NOT:   pcc_
subroutine recurrence
  common u(50, 50, 50), r(50, 50, 50)
  real :: flux(50)
  do k = 1, 50
    do i = 1, 50
      total = 0
      do j = 1, 50
        total = total + u(i, j, k)
        flux(j) = total
      end do
      do j = 2, 49
        r(i, j, k) = flux(j + 1) - flux(j - 1)
      end do
    end do
  end do
end subroutine

! The overlap would read what the neighbouring block is changing.
! CHECK-LABEL: subroutine in_place
! CHECK-NOT:   pcc_
subroutine in_place
  common u(50, 50, 50), r(50, 50, 50)
  real :: flux(50)
  do k = 1, 50
    do i = 1, 50
      do j = 1, 50
        flux(j) = r(i, j, k)**2
      end do
      do j = 2, 49
        r(i, j, k) = flux(j + 1) - flux(j - 1)
      end do
    end do
  end do
end subroutine

! Every block would need the far end of the buffer.
! CHECK-LABEL: subroutine far_end
! CHECK-NOT:   pcc_
subroutine far_end
  common u(50, 50, 50), r(50, 50, 50)
  real :: flux(50)
  do k = 1, 50
    do i = 1, 50
      do j = 1, 50
        flux(j) = u(i, j, k)**2
      end do
      do j = 1, 50
        r(i, j, k) = flux(j) - flux(50)
      end do
    end do
  end do
end subroutine
