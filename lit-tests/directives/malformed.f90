! A directive that cannot be read is an error at its line.
! RUN: split-file --leading-lines %s %t
! RUN: not pcc %t/word.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=WORD
! RUN: not pcc %t/other.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=OTHER
! RUN: not pcc %t/name.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=NAME
! RUN: not pcc %t/open.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=OPEN
! RUN: not pcc %t/place.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=PLACE
! RUN: not pcc %t/both.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=BOTH
! RUN: not pcc %t/type.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=TYPE
! RUN: not pcc %t/rank.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=RANK
! RUN: not pcc %t/twice.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=TWICE
! RUN: not pcc %t/callee.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=CALLEE
! RUN: not pcc %t/use.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=USE
! RUN: not pcc %t/craft.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=CRAFT
! RUN: not pcc %t/index.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=INDEX
! RUN: not pcc %t/nest.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=NEST
! RUN: not pcc %t/master.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=MASTER
! RUN: not pcc %t/critical.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=CRITICAL
! RUN: not pcc %t/hpf.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=HPF
! RUN: not pcc %t/onto.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=ONTO
! RUN: not pcc %t/target.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=TARGET
! RUN: not pcc %t/cycle.f90 --emit=mlir 2>&1 | FileCheck %s --check-prefix=CYCLE

!--- word.f90
! WORD: error: unknown word `independant`; did you mean `independent`?
! WORD-NEXT: word.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!$pcc independant
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- other.f90
! OTHER: error: expected one of `serial`, `independent`, {{.*}}, and found `fast`
! OTHER-NEXT: other.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!$pcc fast
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- name.f90
! NAME: error: there is no variable `wrok` here; did you mean `work`?
! NAME-NEXT: name.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!$pcc private(wrok)
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- open.f90
! OPEN: error: expected `)` at the end
! OPEN-NEXT: open.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!$pcc private(work
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- place.f90
! PLACE: error: a loop must follow this directive
! PLACE-NEXT: place.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!$pcc serial
work = 0
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- both.f90
! BOTH: error: a loop cannot be both `serial` and divided
! BOTH-NEXT: both.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!$pcc serial divide
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- type.f90
! TYPE: error: `iand` cannot combine values of the type of `work`
! TYPE-NEXT: type.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!$pcc reduction(iand: work)
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- rank.f90
! RANK: error: `a` has rank 2, and the directive gives it rank 1
! RANK-NEXT: rank.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!$pcc distribute a(block)
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- twice.f90
! TWICE: error: `a` already has another distribution
! TWICE-NEXT: twice.f90:[[@LINE+3]]:
real :: a(9, 9), work(9)
!$pcc distribute a(block, *)
!$pcc distribute a(*, block)
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- callee.f90
! CALLEE: error: this file neither calls nor declares `sh{{ae}}d`
! CALLEE-NEXT: callee.f90:[[@LINE+1]]:
!$pcc effects shaed(read)
call shade(x)
end

!--- use.f90
! USE: error: `raed` is not a use of an argument
! USE-NEXT: use.f90:[[@LINE+1]]:
!$pcc effects shade(raed)
call shade(x)
end

!--- craft.f90
! CRAFT: error: unknown word `doshard`; did you mean `do shared`?
! CRAFT-NEXT: craft.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!dir$ doshard (i) on work(i)
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- index.f90
! INDEX: error: the loop at this level is over `i`, not `j`
! INDEX-NEXT: index.f90:[[@LINE+3]]:
real :: a(9, 9), work(9)
integer :: j
!dir$ doshared (j) on work(j)
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- nest.f90
! NEST: error: a tightly nested DO loop over `j` must follow
! NEST-NEXT: nest.f90:[[@LINE+3]]:
real :: a(9, 9), work(9)
integer :: j
!dir$ doshared (i, j) on a(i, j)
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- master.f90
! MASTER: error: this MASTER region has no end
! MASTER-NEXT: master.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!dir$ master
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- critical.f90
! CRITICAL: error: no CRITICAL region is open here
! CRITICAL-NEXT: critical.f90:[[@LINE+3]]:
real :: a(9, 9), work(9)
!dir$ master
!dir$ end critical
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- hpf.f90
! HPF: error: unknown word `blok`; did you mean `block`?
! HPF-NEXT: hpf.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!hpf$ distribute work(blok)
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- onto.f90
! ONTO: error: `p` has rank 2, and the directive gives it rank 1
! ONTO-NEXT: onto.f90:[[@LINE+3]]:
real :: a(9, 9), work(9)
!hpf$ processors p(2, 2)
!hpf$ distribute a(block, *) onto p
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- target.f90
! TARGET: error: there is no variable `t` here
! TARGET-NEXT: target.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!hpf$ align work(i) with t(i)
do i = 1, 9
  a(i, 1) = work(i)
end do
end

!--- cycle.f90
! CYCLE: error: `work` is aligned with itself
! CYCLE-NEXT: cycle.f90:[[@LINE+2]]:
real :: a(9, 9), work(9)
!hpf$ align work(i) with work(i)
do i = 1, 9
  a(i, 1) = work(i)
end do
end
