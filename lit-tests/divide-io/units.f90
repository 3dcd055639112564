! Which unformatted statements are listed, and how.
! RUN: pcc %s --parallelize=always --communication=runtime --emit=source | grep -v '! [CR]' | FileCheck %s --implicit-check-not='_items('
! RUN: pcc %s --parallelize=always --emit=mlir | pcc - --emit=mlir | FileCheck %s --check-prefix=IR
! RUN: pcc %s --parallelize=always -frecord-marker=8 --emit=mlir | not grep multi_io
program units
  type pair
    integer :: key
    real(8) :: value
  end type
  real(8) :: a(500, 400), fixed(200000), small(100)
  type(pair) :: pairs(200000)
  integer :: i, j, n, status, picks(100000)
  do j = 1, 400
    a(:, j) = j
  end do
  do i = 1, 200000
    pairs(i)%value = i
  end do
  small = 1

  ! CHECK:      call pcc_item(2*n, 0)
  ! CHECK-NEXT: call pcc_item(a(1:n, 1:400), 1)
  ! CHECK-NEXT: do j = 1, 400
  ! CHECK-NEXT: do i = 1, n
  ! CHECK:      call pcc_end_record()
  ! CHECK-NEXT: pcc_done = pcc_write_items('units.f90:[[#@LINE+3]]', 10)
  ! CHECK-NEXT: if (pcc_done) then
  ! CHECK-NEXT: status = 0
  write (10, iostat=status) 2*n, ((a(i, j), i=1, n), j=1, 400)

  ! CHECK:      call pcc_item(a(:, j), 1)
  ! CHECK-NEXT: call pcc_end_record()
  ! CHECK-NEXT: end do
  ! CHECK-NEXT: pcc_done = pcc_read_items('units.f90:[[#@LINE+2]]', 10)
  ! IR: mpi.multi_io reads families [1]
  do j = 1, 400
    read (10) a(:, j)
  end do

  ! What was read is fetched again before replicated code uses it.
  ! CHECK: pcc_need('units.f90:[[#@LINE+1]]')
  n = int(a(7, 9))

  write (10, *) a                                ! formatted
  write (10) fixed                               ! never distributed
  write (10) small
  write (10) pairs                               ! the file has no padding
  write (10) real(a)
  write (10) a(1:500:2, :)
  write (10) a(picks, 1)
  write (10) ((a(i, j), j=1, 400), i=1, 500)     ! transposed
  write (10) int(a(1, 1)), a                     ! a value that some ranks lack
  read (10) n, a(:, :n)                          ! a bound that the statement reads
  write (10) (a(:, 1), a(i, 1), i=1, int(a(1, 1)))
  write (10) ((a(i, j), i=1, 500), j=1, 1), i    ! an index that it changes
end program
