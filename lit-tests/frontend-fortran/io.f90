! Every specifier is modelled, as a value that is read or a variable that is set.
! RUN: pcc --target=serial --emit=mlir %s | FileCheck %s --implicit-check-not=loop.opaque

subroutine s(a, n, line, found)
  real :: a(n)
  character(*) :: line
  logical :: found
  namelist /group/ n

! CHECK: loop.io open
! CHECK: loop.specifier "newunit" out
! CHECK: loop.specifier "file" in
! CHECK: loop.specifier "form" in
  open (newunit=iu, file=line, form='formatted')

! CHECK: loop.io read
! CHECK: loop.specifier "fmt" format to "10"
! CHECK: loop.specifier "end" jump to "20"
! CHECK: @s.i
  read (iu, 10, end=20) (a(i), i=1, n)
10 format (f8.2)

! CHECK: loop.label "20"
! CHECK: loop.io write
! CHECK: loop.specifier "unit" out
20 write (line, *) n

! CHECK: loop.io read
! CHECK: loop.specifier "unit" in
! CHECK: loop.specifier "nml" namelist to "group"
  read (line, group)

! CHECK: loop.io inquire
! CHECK: loop.specifier "exist" out
  inquire (file=line, exist=found)

! CHECK: loop.io inquire
! CHECK: loop.specifier "iolength" out
  inquire (iolength=n) a
end
