! The Fortran interface: integers and results of many kinds, descriptors, and sharing from rank 0.
program kinds
  use pcc_runtime
  implicit none
  integer, parameter :: extended = selected_real_kind(18), quadruple = selected_real_kind(30)
  type :: cell
    real :: mass
    integer(8) :: tag
  end type
  type(cell), target :: cells(6)
  integer(8), pointer :: tags(:)
  integer(8), allocatable :: a(:, :)
  integer(2) :: n = 21
  integer :: j, counts(0:2) = 0, table(4, 3) = 0
  real(extended) :: tiny_steps = 1
  real(quadruple) :: tinier_steps = 1
  complex :: turn = 1
  logical(1) :: odd = .false.
  integer(8) :: total = 0
  character(5) :: word = "", last_word = ""
  real :: noise, least, most

  call pcc_start()
  allocate (a(3, n))
  if (pcc_loop("kinds.f90:fill", 1_1, n, 1_8, -1)) then
    call pcc_on(1, 0)
    call pcc_require(n > 0)
    call pcc_array(a, 1)
    call pcc_overwrites(8, pcc_along(pcc_stride(a, 2), -1, -1), pcc_range(8, 0, 2))
    call pcc_divide()
  end if
  do j = int(pcc_first()), int(pcc_last())
    a(:, j) = [j, j*j, -j]
  end do
  call pcc_end()
  call reduce(a(:, n:1:-2))
  print *, total, counts, odd, int(real(turn)), int(aimag(turn)), last_word, pcc_after()
  print *, int(scale(tiny_steps - 1, 60)), int(scale(tinier_steps - 1, 100))

  if (pcc_root()) then
    word = "hello"
    table(2:4:2, :) = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  end if
  call pcc_share(word)
  call pcc_share(table(4:2:-2, :))
  call pcc_share_seed()
  call random_number(noise)
  least = noise + real(sum(table*table) + ichar(word(5:5)))
  most = least
  if (pcc_loop("kinds.f90:agree", 1, 64, 1, -1)) call pcc_divide()
  call pcc_put(pcc_min, least)
  call pcc_put(pcc_max, most)
  call pcc_end()
  call pcc_take(least)
  call pcc_take(most)
  tags => cells%tag
  print *, least == most, int(least), pcc_stride(tags, 1), pcc_bytes(a), pcc_bytes(word)

  ! An error in input or output stops rank 0 alone.
  if (pcc_root()) read (word, *) j
  call pcc_share(j)

contains

  subroutine reduce(b)
    integer(8) :: b(:, :)
    integer :: k
    if (pcc_loop("kinds.f90:reduce", 1, size(b, 2), 1, -1)) then
      call pcc_array(b, 1)
      call pcc_reads(8, pcc_along(pcc_stride(b, 2), -1, -1), pcc_at(8))
      call pcc_divide()
    end if
    call pcc_prepare(pcc_sum, total)
    call pcc_prepare(pcc_sum, tiny_steps)
    call pcc_prepare(pcc_sum, tinier_steps)
    call pcc_prepare(pcc_product, turn)
    call pcc_prepare(pcc_neqv, odd)
    call pcc_prepare_array(pcc_sum, counts, 3)
    do k = int(pcc_first()), int(pcc_last())
      total = total + k*b(2, k)
      tiny_steps = tiny_steps + 2.0_extended**(-60)
      tinier_steps = tinier_steps + 2.0_quadruple**(-100)
      turn = turn*(1, 1)
      odd = .not. odd
      counts(mod(k, 3)) = counts(mod(k, 3)) + 1
      last_word = repeat(achar(96 + k), 5)
    end do
    call pcc_put(pcc_sum, total)
    call pcc_put(pcc_sum, tiny_steps)
    call pcc_put(pcc_sum, tinier_steps)
    call pcc_put(pcc_product, turn)
    call pcc_put(pcc_neqv, odd)
    call pcc_put(pcc_final, last_word)
    call pcc_put_array(pcc_sum, counts(0), 3_8)
    call pcc_end()
    call pcc_take(total)
    call pcc_take(tiny_steps)
    call pcc_take(tinier_steps)
    call pcc_take(turn)
    call pcc_take(odd)
    call pcc_take(last_word)
  end subroutine
end program
