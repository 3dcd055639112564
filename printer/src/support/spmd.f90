! ---- MPI support, written by pcc. The program itself follows. ----
!
! Every rank runs the whole program, and a divided loop gives each rank one block of its iterations. A
! distributed array keeps its shape and subscripts. It is a row of planes along its last dimension, each
! of which lies at a cell. Numbered sets of blocks give each cell an owner, whose copy is always valid.
module spmd_support
  use, intrinsic :: iso_c_binding
  use mpi
  implicit none
  integer, parameter :: long = c_int64_t
  integer(long), parameter :: far = 2_long**61, zero = 0, one = 1
  ! The operations that dividing a loop must save, if it is to cut its blocks.
  real, parameter :: least_gain = 16000

  ! Cells that are shared out evenly. The outer ranks also own all cells beyond them. Until blocks are
  ! cut they have no cells, and every rank computes everything.
  type spmd_blocks
    integer(long) :: first = 0, cells = 0
  end type
  integer :: comm, me = 0, ranks = 1, ierror
  type(spmd_blocks) :: all_blocks(0:255)
  ! The current loop: its blocks, its lowest cell, and the cell of index 0.
  type(spmd_blocks) :: cut
  integer(long) :: low, loop_shift, loop_step, trips
  ! The rank that had the last minimum or maximum.
  integer :: winner

  ! The sizes of distributed arrays that are reached through dummy arguments.
  type spmd_measure
    integer(c_intptr_t) :: address
    integer(long) :: bytes
  end type
  type(spmd_measure), allocatable :: spmd_measures(:)

  ! For each numbered family of arrays, how often loops have written it and the bytes in a plane. For
  ! each numbered transfer, the changes that it has seen.
  integer(long) :: spmd_changes(0:255) = 0, spmd_planes(0:255) = 0, spmd_seen(0:255) = 0

  ! Plane p of an array of this size lies at cell p + origin of these blocks.
  type spmd_array
    integer :: blocks
    integer(long) :: origin, bytes
  end type
  ! Steps of `stride` bytes. The first axis of a box counts cells, and the others count from 0.
  type spmd_axis
    integer(long) :: stride, first, last
    logical :: moves = .false.
    integer(long) :: period = 0
  end type
  ! What the first few ranks read of an array: planes, rows within a plane, and a run within a row.
  type spmd_box
    type(c_ptr) :: address
    type(spmd_array) :: layout
    type(spmd_axis) :: axes(3)
    integer :: readers
  end type

contains

  subroutine spmd_connect(communicator)
    integer, value :: communicator
    comm = communicator
    call MPI_Comm_rank(comm, me, ierror)
    call MPI_Comm_size(comm, ranks, ierror)
  end subroutine

  ! Within one host, Open MPI need not spend its first moments probing for networks and devices.
  subroutine spmd_spare_probes()
    interface
      integer(c_int) function put(setting) bind(c, name='putenv')
        import
        character(kind=c_char) :: setting(*)
      end function
    end interface
    character(48), target, save :: settings(2)
    character(12) :: here, total
    integer :: at, is_unset
    call get_environment_variable('OMPI_COMM_WORLD_LOCAL_SIZE', here)
    call get_environment_variable('OMPI_COMM_WORLD_SIZE', total)
    if (here == '' .or. here /= total) return
    settings(1) = 'OMPI_MCA_pml=ob1'//c_null_char
    settings(2) = 'HWLOC_COMPONENTS=-gl,-opencl,-pci,-linuxio'//c_null_char
    do at = 1, size(settings)
      call get_environment_variable(settings(at)(:index(settings(at), '=') - 1), status=is_unset)
      if (is_unset == 1) ierror = put(settings(at))
    end do
  end subroutine

  ! Only rank 0's output is kept.
  subroutine spmd_start()
    use, intrinsic :: iso_fortran_env, only: output_unit
    call spmd_spare_probes()
    call MPI_Init(ierror)
    call spmd_connect(MPI_COMM_WORLD)
    if (me /= 0) open (output_unit, file='/dev/null')
  end subroutine

  ! Rank 0 alone goes on, to print the message and return the status of a STOP.
  subroutine spmd_finish()
    interface
      subroutine leave(status) bind(c, name='exit')
        import
        integer(c_int), value :: status
      end subroutine
    end interface
    call MPI_Finalize(ierror)
    if (me /= 0) call leave(0_c_int)
  end subroutine

  ! Lets rank 0 alone run the program.
  subroutine spmd_start_alone()
    call spmd_start()
    call spmd_finish()
  end subroutine

  ! Joins the job of pcc's runtime, which does without MPI on one rank.
  subroutine spmd_join()
    logical :: has_started, has_ended
    call MPI_Initialized(has_started, ierror)
    call MPI_Finalized(has_ended, ierror)
    if (has_ended .or. .not. has_started) return
    call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierror)
    call spmd_connect(comm)
  end subroutine

  logical function spmd_root()
    spmd_root = me == 0
  end function

  subroutine spmd_barrier()
    call MPI_Barrier(comm, ierror)
  end subroutine

  ! Lets arguments be integers of any kind.
  integer(long) function spmd_long(number)
    class(*), intent(in) :: number
    spmd_long = 0
    select type (number)
    type is (integer(c_int32_t))
      spmd_long = number
    type is (integer(c_int64_t))
      spmd_long = number
    type is (integer(c_int16_t))
      spmd_long = number
    type is (integer(c_int8_t))
      spmd_long = number
    end select
  end function

  integer(long) function spmd_floor(dividend, divisor)
    integer(long), intent(in) :: dividend, divisor
    spmd_floor = (dividend - modulo(dividend, divisor))/divisor
  end function

  ! The first cell that a rank owns.
  integer(long) function spmd_edge(blocks, rank)
    type(spmd_blocks), intent(in) :: blocks
    integer, intent(in) :: rank
    spmd_edge = blocks%first + (blocks%cells*rank + ranks - 1)/ranks
    if (rank == 0) spmd_edge = -far
    if (rank == ranks) spmd_edge = far
  end function

  integer function spmd_owner(blocks, cell)
    type(spmd_blocks), intent(in) :: blocks
    integer(long), intent(in) :: cell
    spmd_owner = ranks - 1
    if (cell - blocks%first >= blocks%cells) return
    spmd_owner = int(max(cell - blocks%first, zero)*ranks/blocks%cells)
  end function

  ! Starts a loop whose iteration i lies at cell i + shift. The first loop with enough work in an
  ! iteration cuts its blocks, which then stay. Blocks 0 are cut anew each time.
  subroutine spmd_divide(blocks, first, last, step, shift, work)
    integer, intent(in) :: blocks
    class(*), intent(in) :: first, last
    class(*), intent(in), optional :: step, shift, work
    logical :: cuts
    loop_step = 1
    loop_shift = 0
    if (present(step)) loop_step = spmd_long(step)
    if (present(shift)) loop_shift = spmd_long(shift)
    trips = max((spmd_long(last) - spmd_long(first) + loop_step)/loop_step, zero)
    low = spmd_long(first) + (trips - 1)*min(loop_step, zero) + loop_shift
    if (blocks == 0) all_blocks(0) = spmd_blocks()
    cuts = all_blocks(blocks)%cells == 0 .and. trips > 0 .and. ranks > 1
    if (present(work)) cuts = cuts .and. real(spmd_long(work))*real(trips)*(ranks - 1) >= least_gain*ranks
    if (cuts) all_blocks(blocks) = spmd_blocks(low, (trips - 1)*abs(loop_step) + 1)
    cut = all_blocks(blocks)
    if (trips == 0) cut = spmd_blocks()
  end subroutine

  ! Whether a loop of so many trips gives each rank enough planes for its fused version to pay.
  logical function spmd_in_slabs(blocks, planes, least)
    integer, intent(in) :: blocks
    class(*), intent(in) :: planes, least
    spmd_in_slabs = spmd_long(planes)/merge(ranks, 1, all_blocks(blocks)%cells > 0) >= spmd_long(least)
  end function

  ! Ranks lay out their storage differently, and must agree on a test of it.
  logical function spmd_everywhere(holds) result(agreed)
    logical, value :: holds
    call MPI_Allreduce(holds, agreed, 1, MPI_LOGICAL, MPI_LAND, comm, ierror)
  end function

  ! Starts code that the owner of one cell runs.
  subroutine spmd_delegate(blocks, cell)
    integer, intent(in) :: blocks
    class(*), intent(in) :: cell
    cut = all_blocks(blocks)
    low = spmd_long(cell)
    loop_shift = 0
    loop_step = 1
    trips = 1
  end subroutine

  ! Every rank runs all of a loop that writes one of these arrays and uses the other, if they are the same.
  subroutine spmd_keep_whole_if_same(array, other)
    type(*), target :: array(..), other(..)
    if (c_associated(c_loc(array), c_loc(other))) cut = spmd_blocks()
  end subroutine

  ! How many iterations lie below a rank's block, or, if `above` is 1, below the next one.
  integer(long) function spmd_below(rank, above)
    integer, intent(in) :: rank, above
    spmd_below = trips*above
    if (cut%cells == 0) return
    spmd_below = min(max(spmd_edge(cut, rank + above) - low + abs(loop_step) - 1, zero)/abs(loop_step), trips)
  end function

  logical function spmd_has_trips(rank)
    integer, intent(in) :: rank
    spmd_has_trips = spmd_below(rank, 0) < spmd_below(rank, 1)
  end function

  ! The lowest cell of a rank's iterations, or, if `highest` is 1, the highest.
  integer(long) function spmd_cell(rank, highest)
    integer, intent(in) :: rank, highest
    spmd_cell = low + (spmd_below(rank, highest) - highest)*abs(loop_step)
  end function

  ! The first index of this rank's block. An empty block runs from 1 up to 0, or from 0 down to 1.
  integer(long) function spmd_first_long()
    spmd_first_long = merge(1, 0, loop_step > 0)
    if (spmd_has_trips(me)) spmd_first_long = spmd_cell(me, merge(0, 1, loop_step > 0)) - loop_shift
  end function

  integer(long) function spmd_last_long()
    spmd_last_long = merge(0, 1, loop_step > 0)
    if (spmd_has_trips(me)) spmd_last_long = spmd_cell(me, merge(1, 0, loop_step > 0)) - loop_shift
  end function

  ! The value that the whole loop leaves in its index.
  integer(long) function spmd_after_long()
    spmd_after_long = low - loop_shift + merge(trips, one, loop_step > 0)*loop_step
  end function

  integer function spmd_first()
    spmd_first = int(spmd_first_long())
  end function

  integer function spmd_last()
    spmd_last = int(spmd_last_long())
  end function

  integer function spmd_after()
    spmd_after = int(spmd_after_long())
  end function

  ! The iterations before this rank's block.
  integer(long) function spmd_skipped()
    spmd_skipped = merge(spmd_below(me, 0), trips - spmd_below(me, 1), loop_step > 0)
  end function

  ! The iterations after this rank's block.
  integer(long) function spmd_remaining()
    spmd_remaining = merge(spmd_below(me, 0), trips - spmd_below(me, 1), loop_step < 0)
  end function

  logical function spmd_is_mine()
    spmd_is_mine = spmd_has_trips(me)
  end function

  ! The rank of the loop's first or last iteration.
  integer function spmd_end_rank(last)
    logical, intent(in) :: last
    spmd_end_rank = spmd_owner(cut, low + merge((trips - 1)*abs(loop_step), zero, last .eqv. loop_step > 0))
  end function

  ! Whether another rank has the first iteration, and so counts the value from before the loop.
  logical function spmd_follows()
    spmd_follows = .false.
    if (cut%cells > 0) spmd_follows = me /= spmd_end_rank(.false.)
  end function

  ! The rank whose block comes at this position in the loop.
  integer function spmd_in_order(position)
    integer, intent(in) :: position
    spmd_in_order = merge(position, ranks - 1 - position, loop_step > 0)
  end function

  ! MPI promises no order of reduction, so every rank adds up all ranks' values for itself.
  $type function spmd_sum_$name(mine) result(total)
    $type, value :: mine
    $type :: each(0:ranks - 1)
    integer :: position
    total = mine
    if (cut%cells == 0) return
    call MPI_Allgather(mine, 1, $mpi, each, 1, $mpi, comm, ierror)
    total = each(spmd_in_order(0))
    do position = 1, ranks - 1
      total = total + each(spmd_in_order(position))
    end do
  end function

  $type function spmd_product_$name(mine) result(total)
    $type, value :: mine
    $type :: each(0:ranks - 1)
    integer :: position
    total = mine
    if (cut%cells == 0) return
    call MPI_Allgather(mine, 1, $mpi, each, 1, $mpi, comm, ierror)
    total = each(spmd_in_order(0))
    do position = 1, ranks - 1
      total = total*each(spmd_in_order(position))
    end do
  end function

  ! The least or greatest of the ranks' values. A tie goes to the earliest block.
  $type function spmd_extreme_$name(mine, op) result(best)
    $type, value :: mine
    integer, intent(in) :: op
    $type :: each(0:ranks - 1), next
    integer :: position
    best = mine
    if (cut%cells == 0) return
    call MPI_Allgather(mine, 1, $mpi, each, 1, $mpi, comm, ierror)
    winner = spmd_in_order(0)
    do position = 1, ranks - 1
      best = each(winner)
      next = each(spmd_in_order(position))
      if (best /= best .or. merge(next > best, next < best, op == MPI_MAX)) winner = spmd_in_order(position)
    end do
    best = each(winner)
  end function

  ! The value on the rank that had the last minimum or maximum.
  $type function spmd_from_winner_$name(mine) result(shared)
    $type, value :: mine
    shared = mine
    if (cut%cells > 0) call MPI_Bcast(shared, 1, $mpi, winner, comm, ierror)
  end function

  ! The value on the rank of the last iteration.
  $type function spmd_from_last_$name(mine) result(shared)
    $type, value :: mine
    shared = mine
    if (cut%cells > 0) call MPI_Bcast(shared, 1, $mpi, spmd_end_rank(.true.), comm, ierror)
  end function

  ! Waits for the value that the block before this one leaves.
  $type function spmd_take_over_$name(mine) result(taken)
    $type, value :: mine
    taken = mine
    if (cut%cells == 0 .or. spmd_in_order(me) == 0) return
    call MPI_Recv(taken, 1, $mpi, spmd_in_order(spmd_in_order(me) - 1), 0, comm, MPI_STATUS_IGNORE, ierror)
  end function

  subroutine spmd_hand_on_$name(mine)
    $type, value :: mine
    if (cut%cells == 0 .or. spmd_in_order(me) == ranks - 1) return
    call MPI_Send(mine, 1, $mpi, spmd_in_order(spmd_in_order(me) + 1), 0, comm, ierror)
  end subroutine

  ! For operations that give the same result in any order.
  $type function spmd_allreduce_$name(mine, op) result(total)
    $type, value :: mine
    integer, intent(in) :: op
    total = mine
    if (cut%cells > 0) call MPI_Allreduce(mine, total, 1, $mpi, op, comm, ierror)
  end function

  ! The elements of an array, from this one on.
  function spmd_elements_$name(first, count) result(elements)
    $type, target :: first
    class(*), intent(in) :: count
    $type, pointer, contiguous :: elements(:)
    call c_f_pointer(c_loc(first), elements, [max(spmd_long(count), zero)])
  end function

  subroutine spmd_fill_$name(first, count, number)
    $type, target :: first
    class(*), intent(in) :: count
    integer, intent(in) :: number
    $type, pointer, contiguous :: elements(:)
    elements => spmd_elements_$name(first, count)
    elements = number
  end subroutine

  ! For operations that give the same result in any order.
  subroutine spmd_allreduce_array_$name(first, count, op)
    $type, target :: first
    class(*), intent(in) :: count
    integer, intent(in) :: op
    $type, pointer, contiguous :: elements(:)
    elements => spmd_elements_$name(first, count)
    if (cut%cells > 0) call MPI_Allreduce(MPI_IN_PLACE, elements, size(elements), $mpi, op, comm, ierror)
  end subroutine

  ! For operations that round: rank 0 combines, so that all ranks get the same bits.
  subroutine spmd_reduce_array_$name(first, count, op)
    $type, target :: first
    class(*), intent(in) :: count
    integer, intent(in) :: op
    $type, pointer, contiguous :: elements(:)
    $type :: unused(1)
    if (cut%cells == 0) return
    elements => spmd_elements_$name(first, count)
    if (me == 0) call MPI_Reduce(MPI_IN_PLACE, elements, size(elements), $mpi, op, 0, comm, ierror)
    if (me /= 0) call MPI_Reduce(elements, unused, size(elements), $mpi, op, 0, comm, ierror)
    call MPI_Bcast(elements, size(elements), $mpi, 0, comm, ierror)
  end subroutine

  ! Gives every rank rank 0's value of a variable, whose elements have so many bits.
  subroutine spmd_bcast(variable, bits)
    type(*), target, contiguous :: variable(..)
    integer, intent(in) :: bits
    integer(c_int8_t), pointer, contiguous :: bytes(:)
    integer(long) :: at, total
    total = size(variable, kind=long)*(bits/8)
    if (total <= 0) return
    call c_f_pointer(c_loc(variable), bytes, [total])
    do at = 0, total - 1, 2**30
      call MPI_Bcast(bytes(at + 1:), int(min(total - at, 2_long**30)), MPI_BYTE, 0, comm, ierror)
    end do
  end subroutine

  ! Each process starts its random numbers from a seed of its own.
  subroutine spmd_bcast_seed()
    integer, allocatable :: seed(:)
    integer :: length
    call random_seed(size=length)
    allocate (seed(length))
    call random_seed(get=seed)
    call spmd_bcast(seed, storage_size(seed))
    call random_seed(put=seed)
  end subroutine

  subroutine spmd_note_size(array, bytes)
    type(*), target :: array(..)
    class(*), intent(in) :: bytes
    type(spmd_measure) :: new
    new = spmd_measure(transfer(c_loc(array), new%address), spmd_long(bytes))
    if (.not. allocated(spmd_measures)) allocate (spmd_measures(0))
    spmd_measures = [new, pack(spmd_measures, spmd_measures%address /= new%address)]
  end subroutine

  integer(long) function spmd_size_of(array)
    type(*), target :: array(..)
    spmd_size_of = 0
    if (.not. allocated(spmd_measures)) return
    spmd_size_of = sum(spmd_measures%bytes, mask=spmd_measures%address == transfer(c_loc(array), 0_c_intptr_t))
  end function

  subroutine spmd_change(family, plane)
    integer, intent(in) :: family
    class(*), intent(in) :: plane
    spmd_changes(family) = spmd_changes(family) + 1
    spmd_planes(family) = spmd_long(plane)
  end subroutine

  integer(long) function spmd_plane_of(family)
    integer, intent(in) :: family
    spmd_plane_of = spmd_planes(family)
  end function

  logical function spmd_has_changed(family, number)
    integer, intent(in) :: family, number
    spmd_has_changed = spmd_seen(number) /= spmd_changes(family)
    spmd_seen(number) = spmd_changes(family)
  end function

  type(spmd_array) function spmd_layout(blocks, origin, bytes)
    integer, intent(in) :: blocks
    class(*), intent(in) :: origin, bytes
    spmd_layout = spmd_array(blocks, spmd_long(origin), spmd_long(bytes))
  end function

  type(spmd_axis) function spmd_range(stride, first, last)
    class(*), intent(in) :: stride, first, last
    spmd_range = spmd_axis(spmd_long(stride), spmd_long(first), spmd_long(last))
  end function

  type(spmd_axis) function spmd_all(stride)
    class(*), intent(in) :: stride
    spmd_all = spmd_axis(spmd_long(stride), -far, far)
  end function

  ! For the iteration at cell c, the steps from c + first to c + last.
  type(spmd_axis) function spmd_along(stride, first, last)
    class(*), intent(in) :: stride, first, last
    spmd_along = spmd_axis(spmd_long(stride), spmd_long(first), spmd_long(last), .true.)
  end function

  ! The same, in an array that repeats after so many planes.
  type(spmd_axis) function spmd_wrapped(stride, first, last, period)
    class(*), intent(in) :: stride, first, last, period
    spmd_wrapped = spmd_along(stride, first, last)
    spmd_wrapped%period = abs(spmd_long(period))
  end function

  elemental integer(long) function spmd_steps(axis)
    type(spmd_axis), intent(in) :: axis
    spmd_steps = max(axis%last - axis%first + 1, zero)
  end function

  ! A box that runs over its planes' ends, or fills most of them, is widened.
  function spmd_box_of(address, layout, planes, rows, run) result(box)
    type(c_ptr), intent(in) :: address
    type(spmd_array), intent(in) :: layout
    type(spmd_axis), intent(in) :: planes
    type(spmd_axis), intent(in), optional :: rows, run
    type(spmd_box) :: box
    type(spmd_axis) :: whole, inner(2)
    integer(long) :: from, to, before, after, wanted
    whole = spmd_axis(planes%stride, zero, zero)
    inner = whole
    if (present(rows)) inner = [rows, spmd_axis(rows%stride, zero, zero)]
    if (present(run)) inner(2) = run
    box = spmd_box(address, layout, [planes, inner], ranks)
    if (planes%stride <= 0 .or. any(spmd_steps(inner) == 0 .and. .not. inner%moves)) then
      box%axes(1) = spmd_axis(one, one, zero)
      box%readers = 0
    end if
    if (box%readers == 0 .or. any(inner%moves)) return
    if (any(inner%stride <= 0 .or. inner%first < 0 .or. (inner%last + 1)*inner%stride > box%axes(1:2)%stride)) then
      from = sum(min(inner%first*inner%stride, inner%last*inner%stride))
      to = sum(max(inner%first*inner%stride, inner%last*inner%stride)) + inner(2)%stride - 1
      before = spmd_floor(from, planes%stride)
      after = spmd_floor(to, planes%stride)
      box%axes(1)%first = planes%first + before
      box%axes(1)%last = planes%last + after
      box%axes(2:3) = whole
      if (before == after) box%axes(3) = spmd_axis(one, from - before*planes%stride, to - before*planes%stride)
    end if
    wanted = product(spmd_steps(box%axes(2:3)))*box%axes(3)%stride
    if (wanted + wanted/8 >= planes%stride) box%axes(2:3) = whole
  end function

  ! An axis for the iterations of one rank, cut off at two steps.
  type(spmd_axis) function spmd_clipped(axis, reader, least, greatest)
    type(spmd_axis), intent(in) :: axis
    integer, intent(in) :: reader
    integer(long), intent(in) :: least, greatest
    integer(long) :: first, last
    first = axis%first + merge(spmd_cell(reader, 0), zero, axis%moves)
    last = axis%last + merge(spmd_cell(reader, 1), zero, axis%moves)
    spmd_clipped = spmd_axis(axis%stride, max(first, least), min(last, greatest))
    if (axis%moves .and. .not. spmd_has_trips(reader)) spmd_clipped = spmd_axis(axis%stride, one, zero)
  end function

  ! What one rank reads of another's planes, or with an owner of -1 of all. Planes then count from 0, and
  ! the run in bytes.
  function spmd_part(box, reader, owner) result(part)
    type(spmd_box), intent(in) :: box
    integer, intent(in) :: reader, owner
    type(spmd_box) :: part
    type(spmd_axis) :: planes, run
    integer(long) :: origin, least, beyond, strides(3)
    part = spmd_box(box%address, box%layout, spmd_axis(one, one, zero), 0)
    strides = box%axes%stride
    if (reader >= box%readers .or. any(strides <= 0)) return
    origin = box%layout%origin
    least = origin
    beyond = origin + (box%layout%bytes + strides(1) - 1)/strides(1)
    if (owner >= 0) least = max(spmd_edge(all_blocks(box%layout%blocks), owner), least)
    if (owner >= 0) beyond = min(spmd_edge(all_blocks(box%layout%blocks), owner + 1), beyond)
    planes = spmd_clipped(box%axes(1), reader, least, beyond - 1)
    run = spmd_clipped(box%axes(3), reader, zero, strides(2)/strides(3) - 1)
    part%axes(1) = spmd_axis(strides(1), planes%first - origin, planes%last - origin)
    part%axes(2) = spmd_clipped(box%axes(2), reader, zero, strides(1)/strides(2) - 1)
    part%axes(3) = spmd_axis(one, run%first*strides(3), (run%last + 1)*strides(3) - 1)
  end function

  integer(long) function spmd_bytes_in(part)
    type(spmd_box), intent(in) :: part
    spmd_bytes_in = product(spmd_steps(part%axes))
  end function

  ! The bytes of the array, from the first of a part on.
  function spmd_start_of(part) result(bytes)
    type(spmd_box), intent(in) :: part
    integer(c_int8_t), pointer, contiguous :: bytes(:)
    call c_f_pointer(part%address, bytes, [part%layout%bytes])
    bytes => bytes(sum(part%axes%first*part%axes%stride) + 1:)
  end function

  logical function spmd_is_one_piece(part)
    type(spmd_box), intent(in) :: part
    spmd_is_one_piece = sum((spmd_steps(part%axes) - 1)*part%axes%stride) + 1 == spmd_bytes_in(part)
  end function

  ! The type of one plane of a part. The caller frees it.
  integer function spmd_plane_type(part) result(plane)
    type(spmd_box), intent(in) :: part
    integer(MPI_ADDRESS_KIND) :: strides(3)
    integer :: counts(3), rows
    strides = part%axes%stride
    counts = int(spmd_steps(part%axes))
    call MPI_Type_create_hvector(counts(2), counts(3), strides(2), MPI_BYTE, rows, ierror)
    call MPI_Type_create_resized(rows, 0_MPI_ADDRESS_KIND, strides(1), plane, ierror)
    call MPI_Type_commit(plane, ierror)
    call MPI_Type_free(rows, ierror)
  end function

  ! Starts to send or receive a part. The array may end within its last plane, so whole planes, whole rows
  ! and the rest of a row travel apart.
  subroutine spmd_post(whole_part, peer, sends, requests, posted)
    type(spmd_box), intent(in) :: whole_part
    integer, intent(in) :: peer
    logical, intent(in) :: sends
    integer, intent(inout) :: requests(*), posted
    type(spmd_box) :: part
    type(spmd_axis) :: axis
    integer(c_int8_t), pointer, contiguous :: bytes(:)
    integer(long) :: left, whole
    integer :: level, count, datatype
    part = whole_part
    left = part%layout%bytes
    do level = 1, 3
      axis = part%axes(level)
      whole = left/axis%stride
      part%axes(level)%last = min(axis%last, whole - 1)
      if (spmd_bytes_in(part) > 0) then
        datatype = MPI_BYTE
        if (.not. spmd_is_one_piece(part) .or. spmd_bytes_in(part) > 2**30) datatype = spmd_plane_type(part)
        count = int(merge(spmd_bytes_in(part), spmd_steps(part%axes(1)), datatype == MPI_BYTE))
        bytes => spmd_start_of(part)
        posted = posted + 1
        if (sends) call MPI_Isend(bytes(1), count, datatype, peer, level, comm, requests(posted), ierror)
        if (.not. sends) call MPI_Irecv(bytes(1), count, datatype, peer, level, comm, requests(posted), ierror)
        if (datatype /= MPI_BYTE) call MPI_Type_free(datatype, ierror)
      end if
      if (axis%last < whole) exit
      part%axes(level) = spmd_axis(axis%stride, max(axis%first, whole), whole)
      left = left - whole*axis%stride
    end do
  end subroutine

  ! Fetches a box from its owners among these peers, or sends it back to them.
  subroutine spmd_exchange(box, first_peer, last_peer, sends_back)
    type(spmd_box), intent(in) :: box
    integer, intent(in) :: first_peer, last_peer
    logical, intent(in) :: sends_back
    integer :: requests(6*max(last_peer - first_peer + 1, 1)), posted, peer
    posted = 0
    do peer = first_peer, last_peer
      if (peer == me) cycle
      call spmd_post(spmd_part(box, me, peer), peer, sends_back, requests, posted)
      call spmd_post(spmd_part(box, peer, me), peer, .not. sends_back, requests, posted)
    end do
    call MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE, ierror)
  end subroutine

  ! Gives Linux advice on the whole pages of one size among some bytes. If it is taken, `done` says which those are.
  subroutine spmd_tell_linux(advice, page, bytes, done)
    integer, intent(in) :: advice, page
    integer(c_int8_t), target, contiguous :: bytes(:)
    integer(long), intent(out) :: done(2)
    interface
      integer(c_int) function madvise(address, length, advice) bind(c)
        import
        type(c_ptr), value :: address
        integer(c_size_t), value :: length
        integer(c_int), value :: advice
      end function
    end interface
    integer(long) :: skipped, length
    skipped = modulo(-transfer(c_loc(bytes), zero), int(page, long))
    length = (size(bytes, kind=long) - skipped)/page*page
    done = [one, zero]
    if (length <= 0) return
    if (madvise(c_loc(bytes(skipped + 1)), length, advice) == 0) done = [skipped + 1, skipped + length]
  end subroutine

  ! Fills new memory with zeros, so that ranks cannot disagree about what the program has not set. Pages that
  ! are given back read as zeros, and cost nothing until they are used.
  subroutine spmd_clear(array, total)
    type(*), target :: array(..)
    class(*), intent(in) :: total
    integer, parameter :: give_back = 4
    integer(c_int8_t), pointer, contiguous :: bytes(:)
    integer(long) :: fresh(2)
    if (spmd_long(total) <= 0) return
    call c_f_pointer(c_loc(array), bytes, [spmd_long(total)])
    fresh = [one, zero]
    if (spmd_long(total) >= 2**18) call spmd_tell_linux(give_back, 2**16, bytes, fresh)
    bytes(:fresh(1) - 1) = 0
    bytes(fresh(2) + 1:) = 0
  end subroutine

  ! Asks for huge pages where a part fills them, which saves page faults.
  subroutine spmd_advise(part)
    type(spmd_box), intent(in) :: part
    integer, parameter :: huge_pages = 14, page = 2**21
    integer(c_int8_t), pointer, contiguous :: bytes(:)
    integer(long) :: done(2)
    if (spmd_bytes_in(part) < page .or. .not. spmd_is_one_piece(part)) return
    bytes => spmd_start_of(part)
    call spmd_tell_linux(huge_pages, page, bytes(:min(spmd_bytes_in(part), size(bytes, kind=long))), done)
  end subroutine

  ! Comes before the loop that first touches this rank's planes.
  subroutine spmd_claim(array, origin, planes, rows, run)
    type(*), target :: array(..)
    class(*), intent(in) :: origin
    type(spmd_axis), intent(in) :: planes
    type(spmd_axis), intent(in), optional :: rows, run
    call spmd_advise(spmd_part(spmd_box_of(c_loc(array), spmd_layout(0, origin, far), planes, rows, run), me, -1))
  end subroutine

  ! Gives a box to rank 0, or to all ranks.
  subroutine spmd_collect(wanted, to_all)
    type(spmd_box), intent(in) :: wanted
    logical, intent(in) :: to_all
    type(spmd_box) :: box, whole, part
    integer(c_int8_t), pointer, contiguous :: bytes(:)
    integer :: counts(0:ranks - 1), offsets(0:ranks - 1), rank, plane
    integer(long) :: stride
    box = wanted
    whole = spmd_part(box, 0, -1)
    stride = box%axes(1)%stride
    if (all_blocks(box%layout%blocks)%cells == 0 .or. spmd_bytes_in(whole) == 0) return
    if (to_all .or. me == 0) call spmd_advise(whole)
    if (mod(box%layout%bytes, stride) /= 0 .or. max(stride, spmd_steps(whole%axes(1))) > huge(0)) then
      box%readers = merge(ranks, 1, to_all)
      call spmd_exchange(box, 0, ranks - 1, .false.)
      return
    end if
    do rank = 0, ranks - 1
      part = spmd_part(box, 0, rank)
      counts(rank) = int(spmd_steps(part%axes(1)))
      offsets(rank) = int(merge(part%axes(1)%first - whole%axes(1)%first, zero, counts(rank) > 0))
    end do
    bytes => spmd_start_of(whole)
    plane = spmd_plane_type(whole)
    if (.not. to_all .and. me == 0) then
      call MPI_Gatherv(MPI_IN_PLACE, 0, plane, bytes(1), counts, offsets, plane, 0, comm, ierror)
    else if (.not. to_all) then
      call MPI_Gatherv(bytes(offsets(me)*stride + 1), counts(me), plane, bytes(1), counts, offsets, plane, 0, comm, ierror)
    else if (count(counts > 0) == 1) then
      call MPI_Bcast(bytes(1), sum(counts), plane, maxloc(counts, 1) - 1, comm, ierror)
    else
      call MPI_Allgatherv(MPI_IN_PLACE, 0, plane, bytes(1), counts, offsets, plane, comm, ierror)
    end if
    call MPI_Type_free(plane, ierror)
  end subroutine

  subroutine spmd_gather(array, layout, planes, rows, run)
    type(*), target :: array(..)
    type(spmd_array), intent(in) :: layout
    type(spmd_axis), intent(in) :: planes
    type(spmd_axis), intent(in), optional :: rows, run
    call spmd_collect(spmd_box_of(c_loc(array), layout, planes, rows, run), .false.)
  end subroutine

  subroutine spmd_allgather(array, layout, planes, rows, run)
    type(*), target :: array(..)
    type(spmd_array), intent(in) :: layout
    type(spmd_axis), intent(in) :: planes
    type(spmd_axis), intent(in), optional :: rows, run
    call spmd_collect(spmd_box_of(c_loc(array), layout, planes, rows, run), .true.)
  end subroutine

  ! Fetches the planes around each rank's block. A halo may span any number of blocks.
  subroutine spmd_halo(array, layout, planes, rows, run)
    type(*), target :: array(..)
    type(spmd_array), intent(in) :: layout
    type(spmd_axis), intent(in) :: planes
    type(spmd_axis), intent(in), optional :: rows, run
    type(spmd_box) :: box
    type(spmd_blocks) :: blocks
    integer(long) :: first, last, reach, round, rounds(2)
    integer :: first_peer, last_peer
    blocks = all_blocks(layout%blocks)
    if (blocks%cells == 0 .or. trips == 0) return
    box = spmd_box_of(c_loc(array), layout, planes, rows, run)
    first = box%axes(1)%first
    last = box%axes(1)%last
    reach = merge(max(abs(first), abs(last)), far, cut%cells > 0 .and. planes%period == 0)
    first_peer = spmd_owner(blocks, spmd_edge(blocks, me) - reach)
    last_peer = spmd_owner(blocks, spmd_edge(blocks, me + 1) - 1 + reach)
    ! Each time round a periodic array is a halo of its own. A loop that goes round often reads all of it.
    rounds = 0
    if (planes%period > 0) then
      rounds(1) = spmd_floor(low + planes%first - layout%origin, planes%period)
      rounds(2) = spmd_floor(low + (trips - 1)*abs(loop_step) + planes%last - layout%origin, planes%period)
    end if
    if (rounds(2) > rounds(1) + 2) then
      box%axes(1) = spmd_all(box%axes(1)%stride)
      call spmd_exchange(box, first_peer, last_peer, .false.)
      return
    end if
    do round = rounds(1), rounds(2)
      box%axes(1)%first = first - round*planes%period
      box%axes(1)%last = last - round*planes%period
      call spmd_exchange(box, first_peer, last_peer, .false.)
    end do
  end subroutine

  ! Packs or unpacks each rank's part in turn.
  subroutine spmd_pack(box, unpacks, buffer)
    type(spmd_box), intent(in) :: box
    logical, intent(in) :: unpacks
    integer(c_int8_t), contiguous :: buffer(:)
    type(spmd_box) :: part
    integer(c_int8_t), pointer, contiguous :: bytes(:)
    integer :: rank, position, count, plane
    position = 0
    do rank = 0, ranks - 1
      part = spmd_part(box, merge(me, rank, unpacks), merge(rank, me, unpacks))
      if (rank == me .or. spmd_bytes_in(part) == 0) cycle
      bytes => spmd_start_of(part)
      count = int(spmd_steps(part%axes(1)))
      plane = spmd_plane_type(part)
      if (unpacks) call MPI_Unpack(buffer, size(buffer), position, bytes(1), count, plane, comm, ierror)
      if (.not. unpacks) call MPI_Pack(bytes(1), count, plane, buffer, size(buffer), position, comm, ierror)
      call MPI_Type_free(plane, ierror)
    end do
  end subroutine

  ! Fetches, from every plane, the rows or runs of each rank's block.
  subroutine spmd_transpose(array, layout, planes, rows, run)
    type(*), target :: array(..)
    type(spmd_array), intent(in) :: layout
    type(spmd_axis), intent(in) :: planes, rows
    type(spmd_axis), intent(in), optional :: run
    type(spmd_box) :: box
    integer(c_int8_t), allocatable :: outbox(:), inbox(:)
    integer, dimension(0:ranks) :: sent, sent_before, received, received_before
    integer :: rank
    if (all_blocks(layout%blocks)%cells == 0) return
    box = spmd_box_of(c_loc(array), layout, planes, rows, run)
    if (mod(layout%bytes, box%axes(1)%stride) /= 0 .or. layout%bytes > huge(0)/ranks) then
      call spmd_exchange(box, 0, ranks - 1, .false.)
      return
    end if
    sent_before(0) = 0
    received_before(0) = 0
    do rank = 0, ranks - 1
      sent(rank) = int(merge(zero, spmd_bytes_in(spmd_part(box, rank, me)), rank == me))
      received(rank) = int(merge(zero, spmd_bytes_in(spmd_part(box, me, rank)), rank == me))
      sent_before(rank + 1) = sent_before(rank) + sent(rank)
      received_before(rank + 1) = received_before(rank) + received(rank)
    end do
    allocate (outbox(sent_before(ranks) + 1), inbox(received_before(ranks) + 1))
    call spmd_pack(box, .false., outbox)
    call MPI_Alltoallv(outbox, sent, sent_before, MPI_PACKED, inbox, received, received_before, MPI_PACKED, comm, ierror)
    call spmd_pack(box, .true., inbox)
  end subroutine

  ! Sends what each rank's block has written back to the owners, of which there may be none so far.
  subroutine spmd_restore(array, layout, planes, rows, run)
    type(*), target :: array(..)
    type(spmd_array), intent(in) :: layout
    type(spmd_axis), intent(in) :: planes
    type(spmd_axis), intent(in), optional :: rows, run
    if (cut%cells == 0 .or. spmd_steps(planes) == 0) return
    if (all_blocks(layout%blocks)%cells == 0) all_blocks(layout%blocks) = spmd_blocks(planes%first, spmd_steps(planes))
    call spmd_exchange(spmd_box_of(c_loc(array), layout, planes, rows, run), 0, ranks - 1, .true.)
  end subroutine

end module

! ---- The program ----
