C     Old control flow is printed from its operations.
C     RUN: pcc --target=serial --emit=source --print=ir %s \
C     RUN:   | FileCheck %s
      subroutine s(a, n, *)
      real a(n, n)
C     CHECK:      {{^ *}}do j = 1, n
C     CHECK-NEXT: {{^ *}}do i = 1, n
C     CHECK-NEXT: {{^ *}}if (a(i, j)) 10, 20, 20
C     CHECK-NEXT: {{^ *}}10 continue
C     CHECK-NEXT: {{^ *}}a(i, j) = 0
C     CHECK-NEXT: {{^ *}}20 continue
C     CHECK-NEXT: {{^ *}}a(i, j) = a(i, j) + 1
C     CHECK-NEXT: {{^ *}}end do
C     CHECK-NEXT: {{^ *}}end do
      do 20 j = 1, n
      do 20 i = 1, n
      if (a(i,j)) 10, 20, 20
   10 a(i,j) = 0
   20 a(i,j) = a(i,j) + 1

C     CHECK:      {{^ *}}do i = 1, n
C     CHECK-NEXT: {{^ *}}if (i > 2) return 1
C     CHECK-NEXT: {{^ *}}end do
      do 30 i = 1, n
      if (i .gt. 2) return 1
   30 end do

C     CHECK:      {{^ *}}assign 50 to next
C     CHECK-NEXT: {{^ *}}go to next, (40, 50)
C     CHECK-NEXT: {{^ *}}40 continue
C     CHECK-NEXT: {{^ *}}n = 0
C     CHECK-NEXT: {{^ *}}50 end
      assign 50 to next
      go to next, (40, 50)
   40
     & n = 0
   50 end
