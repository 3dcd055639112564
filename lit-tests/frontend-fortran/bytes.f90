! Source is bytes: a byte-order mark, CRLF, tabs, Latin-1, sequence numbers and no last newline.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: printf '\357\273\277      PROGRAM P\r\nC caf\351\r\n\tI = 1 +\r\n\t1 2\r\n' > main.for
! RUN: printf '      PRINT *, I, LEN("\351")%%46sSEQ00050\r\n' '' >> main.for
! RUN: printf '      END' >> main.for
! RUN: pcc --target=serial --emit=source main.for | cmp - main.for
! RUN: pcc --target=serial --print=ir main.for -o main && ./main | FileCheck %s

! CHECK: 3 1
