! A rank tiles its own block of a product, and the report still has one entry for each loop.
! RUN: pcc %s --communication=runtime --emit=source --report=%t.json | grep -v '! ' | FileCheck %s
! RUN: FileCheck %s --check-prefix=REPORT < %t.json

! CHECK:      pcc_block_first0 = pcc_first()
! CHECK-NEXT: pcc_block_last0 = pcc_last()
! CHECK:      pcc_column_panel
! CHECK:      else
! CHECK-NEXT: do j = pcc_first(), pcc_last()

! REPORT:         "partitioned": true
! REPORT:         "restructured": "tiled as a matrix product
! REPORT-COUNT-2: "class":
! REPORT-NOT:     "class":
program main
  real(8), save :: a(900, 900), b(900, 900), c(900, 900)
  read *, n, a, b
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
      end do
    end do
  end do
  print *, c(n, n)
end program
