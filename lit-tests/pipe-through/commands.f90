! A command that changes nothing leaves the user's text as it was.
! RUN: pcc %s --pass-pipeline='pipe-through{command=cat}' --emit=source | diff %s -

! A statement that it changes is printed anew.
! RUN: pcc %s --pass-pipeline="pipe-through{command=\"sed 's/loop.int 100 /loop.int 50 /'\"}" --emit=source | FileCheck %s
! CHECK: {{^}}  do i = 1, 50

! RUN: not pcc %s --pass-pipeline='pipe-through{command="sed s/loop.for/loop.fro/"}' 2>&1 | FileCheck %s --check-prefix=SYNTAX
! SYNTAX:      `sed s/loop.for/loop.fro/` printed invalid IR: <output>:{{[0-9]+:[0-9]+}}: {{.*}}loop.fro
! SYNTAX-NEXT: loop.fro @

! RUN: not pcc %s --pass-pipeline='pipe-through{command="grep -v ^..loop.var"}' 2>&1 | FileCheck %s --check-prefix=MEANING
! MEANING: printed invalid IR: {{.*}} is not declared

! RUN: not pcc %s --pass-pipeline='pipe-through{command="exit 7"}' 2>&1 | FileCheck %s --check-prefix=STATUS
! STATUS: `exit 7` failed (exit status: 7)

! RUN: not pcc %s --pass-pipeline='pipe-through{command=true}' 2>&1 | FileCheck %s --check-prefix=EMPTY
! EMPTY: `true` printed nothing

! RUN: not pcc %s --pass-pipeline=pipe-through 2>&1 | FileCheck %s --check-prefix=NONE
! NONE: pipe-through needs a command

! RUN: not pcc %s --pass-pipeline='pipe-through{command="cat}' 2>&1 | FileCheck %s --check-prefix=QUOTE
! QUOTE: invalid pass pipeline
program p
  integer :: a(200), i
  do i = 1, 100
    a(i) = i
  end do
  print *, a(1)
end program
