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

  logical function spmd_root()
    spmd_root = me == 0
  end function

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
    if (present(work)) cuts = cuts .and. real(spmd_long(work))*real(trips)*(ranks - 1) >= &
        least_gain*ranks
    if (cuts) all_blocks(blocks) = spmd_blocks(low, (trips - 1)*abs(loop_step) + 1)
    cut = all_blocks(blocks)
    if (trips == 0) cut = spmd_blocks()
  end subroutine

  ! Whether a loop of so many trips gives each rank enough planes for its fused version to pay.
  logical function spmd_in_slabs(blocks, planes, least)
    integer, intent(in) :: blocks
    class(*), intent(in) :: planes, least
    spmd_in_slabs = spmd_long(planes)/merge(ranks, 1, all_blocks(blocks)%cells > 0) >= &
        spmd_long(least)
  end function

  ! How many iterations lie below a rank's block, or, if `above` is 1, below the next one.
  integer(long) function spmd_below(rank, above)
    integer, intent(in) :: rank, above
    spmd_below = trips*above
    if (cut%cells == 0) return
    spmd_below = min(max(spmd_edge(cut, rank + above) - low + abs(loop_step) - 1, &
        zero)/abs(loop_step), trips)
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

  integer function spmd_first()
    spmd_first = int(spmd_first_long())
  end function

  integer function spmd_last()
    spmd_last = int(spmd_last_long())
  end function

  ! The rank of the loop's first or last iteration.
  integer function spmd_end_rank(last)
    logical, intent(in) :: last
    spmd_end_rank = spmd_owner(cut, low + merge((trips - 1)*abs(loop_step), zero, last .eqv. &
        loop_step > 0))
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
  real(8) function spmd_sum_f64(mine) result(total)
    real(8), value :: mine
    real(8) :: each(0:ranks - 1)
    integer :: position
    total = mine
    if (cut%cells == 0) return
    call MPI_Allgather(mine, 1, MPI_REAL8, each, 1, MPI_REAL8, comm, ierror)
    total = each(spmd_in_order(0))
    do position = 1, ranks - 1
      total = total + each(spmd_in_order(position))
    end do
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
    if (any(inner%stride <= 0 .or. inner%first < 0 .or. &
        (inner%last + 1)*inner%stride > box%axes(1:2)%stride)) then
      from = sum(min(inner%first*inner%stride, inner%last*inner%stride))
      to = sum(max(inner%first*inner%stride, inner%last*inner%stride)) + inner(2)%stride - 1
      before = spmd_floor(from, planes%stride)
      after = spmd_floor(to, planes%stride)
      box%axes(1)%first = planes%first + before
      box%axes(1)%last = planes%last + after
      box%axes(2:3) = whole
      if (before == after) box%axes(3) = spmd_axis(one, from - before*planes%stride, to - &
          before*planes%stride)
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
    if (axis%moves .and. .not. spmd_has_trips(reader)) spmd_clipped = &
        spmd_axis(axis%stride, one, zero)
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
        if (.not. spmd_is_one_piece(part) .or. spmd_bytes_in(part) > 2**30) datatype = &
            spmd_plane_type(part)
        count = int(merge(spmd_bytes_in(part), spmd_steps(part%axes(1)), datatype == MPI_BYTE))
        bytes => spmd_start_of(part)
        posted = posted + 1
        if (sends) call MPI_Isend(bytes(1), count, datatype, peer, level, comm, requests(posted), &
            ierror)
        if (.not. sends) call MPI_Irecv(bytes(1), count, datatype, peer, level, comm, &
            requests(posted), ierror)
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
      rounds(2) = spmd_floor(low + (trips - 1)*abs(loop_step) + planes%last - layout%origin, &
          planes%period)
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

end module

! ---- The program ----

! Heat flow in a square plate whose left edge is kept hot. An ordinary serial program.
program heat
  use spmd_support, only: spmd_along, spmd_divide, spmd_finish, spmd_first, spmd_first_long, &
      spmd_follows, spmd_halo, spmd_in_slabs, spmd_last, spmd_last_long, spmd_layout, spmd_range, &
      spmd_root, spmd_start, spmd_sum_f64
  implicit none
  integer(4) :: j_first, j_last, pcc_j, pcc_i, pcc_j_1, pcc_i_1
  integer(8) :: pcc_slab_first, pcc_slab_last
  integer, parameter :: n = 600, steps = 12000
  real(8), parameter :: alpha = 0.2d0
  real(8) :: u(n, n), v(n, n), total
  integer :: i, j, step
  call spmd_start()

  call spmd_divide(blocks=1, first=1, last=n, work=15001)
  j_first = spmd_first()
  j_last = spmd_last()
  do j = j_first, j_last
    do i = 1, n
      u(i, j) = merge(100d0, 0d0, i == 1)
      v(i, j) = u(i, j)
    end do
  end do

  do step = 1, steps
    ! Calls are inlined here, so that their loops can be fused
    if (spmd_in_slabs(1, int(600 - 1, 8) - 1, 46)) then
      call spmd_divide(blocks=1, first=2, last=int(600 - 1, 8), work=22728)
      ! Halo of new: 1 plane from the left, 1 plane from the right
      call spmd_halo(v, spmd_layout(blocks=1, origin=1, bytes=2880000), spmd_along(4800, -1, 1), &
          spmd_range(8, 1, 598))
      ! Halo of old: 1 plane from the left, 1 plane from the right
      call spmd_halo(u, spmd_layout(blocks=1, origin=1, bytes=2880000), spmd_along(4800, -1, 1), &
          spmd_range(8, 0, 599))
      ! Halo of old: 2 planes from the left, 2 planes from the right
      call spmd_halo(u, spmd_layout(blocks=1, origin=1, bytes=2880000), spmd_along(4800, -2, 2), &
          spmd_range(8, 1, 598))
      pcc_slab_first = spmd_first_long()
      pcc_slab_last = spmd_last_long()
      if (pcc_slab_first <= pcc_slab_last) then
        block
          integer(8) :: pcc_first1, pcc_last1, pcc_first2, pcc_last2, pcc_planes, pcc_front, &
              pcc_finish, pcc_from, pcc_to
          pcc_first1 = max(2_8, pcc_slab_first - 1)
          pcc_last1 = min(int(600 - 1, 8), pcc_slab_last + 1)
          pcc_first2 = max(2_8, pcc_slab_first)
          pcc_last2 = min(int(600 - 1, 8), pcc_slab_last)
          pcc_planes = 2_8
          pcc_finish = max(pcc_last1, pcc_last2 + 1)
          do pcc_front = min(pcc_first1, pcc_first2 + 1), pcc_finish, pcc_planes
            pcc_from = max(pcc_first1, pcc_front)
            pcc_to = min(pcc_last1, pcc_front + pcc_planes - 1)
            if (pcc_from <= pcc_to) then
              do pcc_j = pcc_from, pcc_to
                do pcc_i = 2, 600 - 1
                  v(pcc_i, pcc_j) = u(pcc_i, pcc_j) + alpha*(u(pcc_i - 1, pcc_j) + &
                      u(pcc_i + 1, pcc_j) + u(pcc_i, pcc_j - 1) + u(pcc_i, pcc_j + 1) - &
                      4*u(pcc_i, pcc_j))
                end do
              end do
            end if
            pcc_from = max(pcc_first2, pcc_front - 1)
            pcc_to = min(pcc_last2, pcc_front + pcc_planes - 2)
            if (pcc_from <= pcc_to) then
              do pcc_j_1 = pcc_from, pcc_to
                do pcc_i_1 = 2, 600 - 1
                  u(pcc_i_1, pcc_j_1) = v(pcc_i_1, pcc_j_1) + &
                      alpha*(v(pcc_i_1 - 1, pcc_j_1) + v(pcc_i_1 + 1, pcc_j_1) + &
                      v(pcc_i_1, pcc_j_1 - 1) + v(pcc_i_1, pcc_j_1 + 1) - 4*v(pcc_i_1, pcc_j_1))
                end do
              end do
            end if
          end do
        end block
      end if
    else
      call spmd_divide(blocks=1, first=2, last=600 - 1, work=11364)
      ! Halo of old: 1 plane from the left, 1 plane from the right
      call spmd_halo(u, spmd_layout(blocks=1, origin=1, bytes=2880000), spmd_along(4800, -1, 1), &
          spmd_range(8, 1, 598))
      j_first = spmd_first()
      j_last = spmd_last()
      do pcc_j = j_first, j_last
        do pcc_i = 2, 600 - 1
          v(pcc_i, pcc_j) = u(pcc_i, pcc_j) + alpha*(u(pcc_i - 1, pcc_j) + u(pcc_i + 1, pcc_j) + &
              u(pcc_i, pcc_j - 1) + u(pcc_i, pcc_j + 1) - 4*u(pcc_i, pcc_j))
        end do
      end do
      call spmd_divide(blocks=1, first=2, last=600 - 1, work=11364)
      ! Halo of old: 1 plane from the left, 1 plane from the right
      call spmd_halo(v, spmd_layout(blocks=1, origin=1, bytes=2880000), spmd_along(4800, -1, 1), &
          spmd_range(8, 1, 598))
      j_first = spmd_first()
      j_last = spmd_last()
      do pcc_j_1 = j_first, j_last
        do pcc_i_1 = 2, 600 - 1
          u(pcc_i_1, pcc_j_1) = v(pcc_i_1, pcc_j_1) + alpha*(v(pcc_i_1 - 1, pcc_j_1) + &
              v(pcc_i_1 + 1, pcc_j_1) + v(pcc_i_1, pcc_j_1 - 1) + v(pcc_i_1, pcc_j_1 + 1) - &
              4*v(pcc_i_1, pcc_j_1))
        end do
      end do
    end if
    if (mod(step, 3000) == 0) then
      total = 0
      call spmd_divide(blocks=1, first=1, last=n, work=2401)
      if (spmd_follows()) total = 0
      j_first = spmd_first()
      j_last = spmd_last()
      do j = j_first, j_last
        do i = 1, n
          total = total + u(i, j)
        end do
      end do
      ! Combine the ranks' total
      total = spmd_sum_f64(total)
      if (spmd_root()) then
        print '(a, i6, a, f12.8)', 'step', step, '  mean temperature', total / n**2
      end if
    end if
  end do
  call spmd_finish()

contains

  subroutine advance(old, new)
    real(8), intent(in) :: old(n, n)
    real(8), intent(inout) :: new(n, n)
    integer :: i, j

    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = old(i, j) + alpha * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1) &
                                         - 4 * old(i, j))
      end do
    end do
  end subroutine advance

end program heat
