! A tiled partition runs once for each tile, and trims its inner loop, which may stand in a procedure.
! RUN: pcc %s --grid=2 --emit=source --communication=runtime --locality=never | grep -v '^ *!' | FileCheck %s
! A second version of that loop is trimmed too.
! RUN: pcc %s --emit=source --communication=runtime --locality=always | grep 'pcc_head(1)'

program main
  real :: u(400, 400, 400), v(400, 400, 400)
  ! CHECK:      call pcc_tiles()
  ! CHECK-NEXT: call pcc_overlap()
  ! CHECK-NEXT: call pcc_inner(400, 1, -1)
  ! CHECK-NEXT: call pcc_on(
  ! CHECK-NEXT: call pcc_must_cut()
  ! CHECK:      do while (pcc_next_tile())
  ! CHECK-NEXT:   pcc_head1 = pcc_head(1)
  ! CHECK-NEXT:   pcc_tail1 = pcc_tail(1)
  ! CHECK-NEXT:   do k = pcc_first(), pcc_last()
  ! CHECK-NEXT:     do j = 400 - pcc_head1, 1 + pcc_tail1, -1
  do k = 2, 399
    do j = 400, 1, -1
      v(:, j, k) = u(:, j, k - 1) + u(:, j, k + 1)
    end do
  end do
  ! CHECK:      call pcc_in_order()
  ! CHECK:      call pcc_inner(2, 400 - 1, 1)
  ! CHECK:      do while (pcc_next_tile())
  ! CHECK-NEXT:   do k = pcc_first(), pcc_last()
  do k = 2, 400
    call plane(v, 400, k)
  end do
  u = v
  print *, u(9, 9, 9)
end

! CHECK-LABEL: subroutine plane
! CHECK:       pcc_head1 = pcc_head(1)
! CHECK:       do j = 2 + pcc_head1, n - 1 - pcc_tail1
subroutine plane(v, n, k)
  real :: v(n, n, n)
  do j = 2, n - 1
    do i = 1, n
      v(i, j, k) = v(i, j - 1, k) + v(i, j, k - 1)
    end do
  end do
end
