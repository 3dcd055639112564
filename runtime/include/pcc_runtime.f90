! The runtime of programs that pcc generates for MPI. pcc_runtime.h documents each call; those that only
! Fortran has are documented here.
!
! Integers of any kind arrive as class(*), or with a descriptor.
! A dummy is a TARGET where the runtime keeps its address, so that
! the compiler expects later calls to change it; a scalar result is not, so that it can stay in a register.
module pcc_runtime
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_loc, c_ptr, wide => c_int64_t
  implicit none
  private

  public :: pcc_start, pcc_start_alone, pcc_register, pcc_enter, pcc_leave, pcc_cleared
  public :: pcc_loop, pcc_on, pcc_last_work, pcc_in_order, pcc_require, pcc_divide
  public :: pcc_broadcast, pcc_recall, pcc_unpacked, pcc_dealt, pcc_will_gather
  public :: pcc_first, pcc_last, pcc_stop, pcc_end, pcc_after
  public :: pcc_tiles, pcc_ordered_tiles, pcc_overlap, pcc_inner, pcc_may_cut, pcc_must_cut, pcc_cyclic
  public :: pcc_next_tile, pcc_head, pcc_tail, pcc_tracking, pcc_machine, pcc_weigh_cut
  public :: pcc_in_slabs, pcc_everywhere, pcc_proved
  public :: pcc_prepare, pcc_put, pcc_take, pcc_prepare_array, pcc_put_array
  public :: pcc_owner, pcc_mine, pcc_need, pcc_need_on_root, pcc_exchange
  public :: pcc_tasks, pcc_task, pcc_follows, pcc_most_ranks, pcc_prints, pcc_uses, pcc_sets, pcc_schedule
  public :: pcc_next_task, pcc_end_tasks, pcc_load, pcc_store, pcc_time_tasks, pcc_start_clock, pcc_stop_clock
  public :: pcc_reads_family, pcc_array, pcc_unproved, pcc_exact, pcc_reads_object, pcc_writes_object
  public :: pcc_reads, pcc_writes, pcc_overwrites, pcc_leaves
  public :: pcc_at, pcc_range, pcc_along, pcc_moving, pcc_divided, pcc_wrapped, pcc_clipped, pcc_follow
  public :: pcc_named, pcc_input, pcc_input_at, pcc_inspect, pcc_names, pcc_reindex
  public :: pcc_root, pcc_alone, pcc_barrier, pcc_share, pcc_share_seed, pcc_stride, pcc_bytes
  public :: pcc_item, pcc_end_record, pcc_read_items, pcc_write_items, whole

  integer(c_int), parameter, public :: pcc_sum = 1, pcc_product = 2, pcc_min = 3, pcc_max = 4, pcc_and = 5, &
    pcc_or = 6, pcc_eqv = 7, pcc_neqv = 8, pcc_bit_and = 9, pcc_bit_or = 10, pcc_bit_xor = 11, &
    pcc_with = 12, pcc_final = 13, pcc_carry = 14, pcc_restart = 15, pcc_merge = 16, pcc_last_min = 17, &
    pcc_last_max = 18

  ! The bytes from the current array's first element to where its sections count from.
  integer(wide) :: origin = 0

  ! Where a large read or write lies in rank 0's file. Without a descriptor, it is left to the program.
  type :: file_part
    integer(c_int) :: unit = 0, descriptor = -1, framed = 0
    integer(wide) :: start = 0, finish = 0, records = 0
    character(10) :: access = ""
  end type

  type, bind(c) :: pcc_axis
    integer(wide) :: kind, stride, a, lo, b, hi, by
  end type

  interface
    subroutine pcc_start() bind(c)
    end subroutine
    subroutine pcc_start_alone() bind(c)
    end subroutine
    subroutine pcc_in_order() bind(c)
    end subroutine
    subroutine pcc_tiles() bind(c)
    end subroutine
    subroutine pcc_ordered_tiles() bind(c)
    end subroutine
    subroutine pcc_overlap() bind(c)
    end subroutine
    subroutine pcc_must_cut() bind(c)
    end subroutine
    subroutine pcc_named() bind(c)
    end subroutine
    subroutine pcc_reindex() bind(c)
    end subroutine
    subroutine pcc_names(element) bind(c)
      type(*), intent(in) :: element(..)
    end subroutine
    subroutine add_input(n) bind(c, name="pcc_input")
      import
      integer(wide), value :: n
    end subroutine
    subroutine add_input_at(address) bind(c, name="pcc_add_input_at")
      import
      type(c_ptr), value :: address
    end subroutine
    integer(c_int) function inspect() bind(c, name="pcc_inspect")
      import
    end function
    subroutine pcc_dealt() bind(c)
    end subroutine
    subroutine pcc_will_gather() bind(c)
    end subroutine
    subroutine pcc_broadcast() bind(c)
    end subroutine
    subroutine pcc_unpacked() bind(c)
    end subroutine
    subroutine pcc_recall() bind(c)
    end subroutine
    subroutine pcc_divide() bind(c)
    end subroutine
    subroutine pcc_end() bind(c)
    end subroutine
    subroutine pcc_exchange() bind(c)
    end subroutine
    subroutine pcc_unproved() bind(c)
    end subroutine
    subroutine pcc_proved() bind(c)
    end subroutine
    subroutine pcc_exact() bind(c)
    end subroutine
    subroutine pcc_reads_object() bind(c)
    end subroutine
    subroutine pcc_writes_object() bind(c)
    end subroutine
    subroutine pcc_alone() bind(c)
    end subroutine
    subroutine pcc_barrier() bind(c)
    end subroutine
    integer(wide) function pcc_first() bind(c)
      import
    end function
    integer(wide) function pcc_last() bind(c)
      import
    end function
    integer(wide) function pcc_stop() bind(c)
      import
    end function
    integer(wide) function pcc_after() bind(c)
      import
    end function
    subroutine pcc_prepare(op, var) bind(c, name="pcc_prepare_described")
      import
      integer(c_int), value :: op
      type(*) :: var(..)
    end subroutine
    subroutine pcc_put(op, var) bind(c, name="pcc_put_described")
      import
      integer(c_int), value :: op
      type(*), intent(in) :: var(..)
    end subroutine
    subroutine pcc_prepare_array(op, var, count) bind(c, name="pcc_prepare_array_described")
      import
      integer(c_int), value :: op
      type(*), target :: var(..)
      type(*), intent(in) :: count(..)
    end subroutine
    subroutine pcc_put_array(op, var, count) bind(c, name="pcc_put_array_described")
      import
      integer(c_int), value :: op
      type(*), target :: var(..)
      type(*), intent(in) :: count(..)
    end subroutine
    subroutine pcc_take(var) bind(c, name="pcc_take_described")
      import
      type(*) :: var(..)
    end subroutine
    ! Broadcasts a scalar, string, array or section of any plain type from rank 0.
    subroutine pcc_share(var) bind(c)
      import
      type(*) :: var(..)
    end subroutine
    ! The bytes between elements of the whole array var along dimension dim, counted from 1.
    integer(wide) function pcc_stride(var, dim) bind(c)
      import
      type(*), intent(in) :: var(..), dim(..)
    end function
    subroutine pcc_item(var, family) bind(c, name="pcc_item_described")
      import
      type(*), target :: var(..)
      type(*), intent(in) :: family(..)
    end subroutine
    subroutine pcc_end_record() bind(c)
    end subroutine
    ! The bytes in var.
    integer(wide) function pcc_bytes(var) bind(c)
      import
      type(*), intent(in) :: var(..)
    end function
    subroutine pcc_prints() bind(c)
    end subroutine
    integer(wide) function pcc_schedule() bind(c)
      import
    end function
    integer(wide) function pcc_next_task() bind(c)
      import
    end function
    subroutine pcc_end_tasks() bind(c)
    end subroutine
    subroutine pcc_start_clock() bind(c)
    end subroutine
    subroutine pcc_load(number, var) bind(c, name="pcc_load_described")
      import
      type(*), intent(in) :: number(..)
      type(*) :: var(..)
    end subroutine
    subroutine pcc_store(number, var) bind(c, name="pcc_store_described")
      import
      type(*), intent(in) :: number(..), var(..)
    end subroutine
  end interface

  ! What the procedures below stand on.
  interface
    integer(c_int) function begin_tasks(site, length, size, values) bind(c, name="pcc_begin_tasks")
      import
      character(kind=c_char), intent(in) :: site(*)
      integer(wide), value :: length, size, values
    end function
    subroutine task(work, pace, divisible) bind(c, name="pcc_task")
      import
      integer(wide), value :: work, pace, divisible
    end subroutine
    subroutine follows(number) bind(c, name="pcc_follows")
      import
      integer(wide), value :: number
    end subroutine
    subroutine most_ranks(number) bind(c, name="pcc_most_ranks")
      import
      integer(wide), value :: number
    end subroutine
    subroutine uses(number) bind(c, name="pcc_uses")
      import
      integer(wide), value :: number
    end subroutine
    subroutine sets(number) bind(c, name="pcc_sets")
      import
      integer(wide), value :: number
    end subroutine
    subroutine begin_timing(path, path_length, heading, heading_length) bind(c, name="pcc_begin_timing")
      import
      character(kind=c_char), intent(in) :: path(*), heading(*)
      integer(wide), value :: path_length, heading_length
    end subroutine
    subroutine add_time(name, length, work) bind(c, name="pcc_add_time")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(wide), value :: length, work
    end subroutine
    subroutine add_static(address, offset, bytes) bind(c, name="pcc_add_static")
      import
      type(c_ptr), value :: address
      integer(wide), value :: offset, bytes
    end subroutine
    type(c_ptr) function add_automatic(address, offset, bytes) bind(c, name="pcc_add_automatic")
      import
      type(c_ptr), value :: address
      integer(wide), value :: offset, bytes
    end function
    subroutine remove_automatic(address) bind(c, name="pcc_remove_automatic")
      import
      type(c_ptr), value :: address
    end subroutine
    integer(c_int) function clear_pages(address, bytes) bind(c, name="pcc_clear_pages")
      import
      type(c_ptr), value :: address
      integer(wide), value :: bytes
    end function
    integer(c_int) function begin_loop(site, length, first, last, step, work) bind(c, name="pcc_begin_loop")
      import
      character(kind=c_char), intent(in) :: site(*)
      integer(wide), value :: length, first, last, step, work
    end function
    integer(c_int) function begin_owner(site, length) bind(c, name="pcc_begin_owner")
      import
      character(kind=c_char), intent(in) :: site(*)
      integer(wide), value :: length
    end function
    integer(c_int) function begin_need(site, length, on_root) bind(c, name="pcc_begin_need")
      import
      character(kind=c_char), intent(in) :: site(*)
      integer(wide), value :: length
      integer(c_int), value :: on_root
    end function
    subroutine on(template, offset) bind(c, name="pcc_on")
      import
      integer(wide), value :: template, offset
    end subroutine
    subroutine inner(first, last, step) bind(c, name="pcc_inner")
      import
      integer(wide), value :: first, last, step
    end subroutine
    subroutine weigh_cut(weight) bind(c, name="pcc_weigh_cut")
      import
      integer(wide), value :: weight
    end subroutine
    subroutine may_cut(halo) bind(c, name="pcc_may_cut")
      import
      integer(wide), value :: halo
    end subroutine
    subroutine cyclic(cells) bind(c, name="pcc_cyclic")
      import
      integer(wide), value :: cells
    end subroutine
    integer(wide) function head(level) bind(c, name="pcc_head")
      import
      integer(wide), value :: level
    end function
    integer(wide) function tail(level) bind(c, name="pcc_tail")
      import
      integer(wide), value :: level
    end function
    integer(c_int) function next_tile() bind(c, name="pcc_next_tile")
      import
    end function
    subroutine set_machine(name, length, figure) bind(c, name="pcc_set_machine")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(wide), value :: length, figure
    end subroutine
    subroutine last_work(work) bind(c, name="pcc_last_work")
      import
      integer(wide), value :: work
    end subroutine
    subroutine require_true(condition) bind(c, name="pcc_require_true")
      import
      integer(c_int), value :: condition
    end subroutine
    subroutine reads_family(family) bind(c, name="pcc_reads_family")
      import
      integer(wide), value :: family
    end subroutine
    subroutine begin_group(address, family, may_stray) bind(c, name="pcc_begin_group")
      import
      type(c_ptr), value :: address
      integer(wide), value :: family
      integer(c_int), value :: may_stray
    end subroutine
    subroutine add_section(access, bytes, axes, count) bind(c, name="pcc_add_section")
      import
      integer(c_int), value :: access
      integer(wide), value :: bytes, count
      type(pcc_axis), intent(in) :: axes(*)
    end subroutine
    integer(c_int) function plan_items(site, length, reads) bind(c, name="pcc_plan_items")
      import
      character(kind=c_char), intent(in) :: site(*)
      integer(wide), value :: length
      integer(c_int), value :: reads
    end function
    integer(wide) function items_length(framed) bind(c, name="pcc_items_length")
      import
      integer(c_int), value :: framed
    end function
    integer(wide) function items_records() bind(c, name="pcc_items_records")
      import
    end function
    integer(c_int) function move_items(descriptor, offset, framed) bind(c, name="pcc_move_items")
      import
      integer(c_int), value :: descriptor, framed
      integer(wide), value :: offset
    end function
    integer(c_int) function in_slabs(template, trips, least) bind(c, name="pcc_in_slabs")
      import
      integer(wide), value :: template, trips, least
    end function
    integer(c_int) function true_everywhere(condition) bind(c, name="pcc_true_everywhere")
      import
      integer(c_int), value :: condition
    end function
    integer(c_int) function mine() bind(c, name="pcc_mine")
      import
    end function
    integer(c_int) function root() bind(c, name="pcc_root")
      import
    end function
  end interface

contains

  pure integer(wide) function whole(n)
    class(*), intent(in) :: n
    select type (n)
    type is (integer(selected_int_kind(9)));  whole = n
    type is (integer(selected_int_kind(18))); whole = n
    type is (integer(selected_int_kind(4)));  whole = n
    type is (integer(selected_int_kind(2)));  whole = n
    type is (integer(selected_int_kind(38))); whole = int(n, wide)
    class default; error stop "pcc: the runtime was given a number that is not an integer"
    end select
  end function

  type(c_ptr) function start_of(storage)
    type(*), target :: storage(..)
    start_of = c_loc(storage)
  end function

  subroutine pcc_register(address, offset, bytes)
    type(*), target :: address(..)
    class(*), intent(in) :: offset, bytes
    call add_static(start_of(address), whole(offset), whole(bytes))
  end subroutine

  subroutine pcc_enter(address, offset, bytes)
    type(*), target :: address(..)
    class(*), intent(in) :: offset, bytes
    type(c_ptr) :: scope
    scope = add_automatic(start_of(address), whole(offset), whole(bytes))
  end subroutine

  subroutine pcc_leave(address)
    type(*), target :: address(..)
    call remove_automatic(start_of(address))
  end subroutine

  logical function pcc_cleared(address, bytes)
    type(*), target :: address(..)
    class(*), intent(in) :: bytes
    pcc_cleared = clear_pages(start_of(address), whole(bytes)) /= 0
  end function

  logical function pcc_loop(site, first, last, step, work)
    character(*), intent(in) :: site
    class(*), intent(in) :: first, last, step, work
    pcc_loop = begin_loop(site, len(site, wide), whole(first), whole(last), whole(step), whole(work)) /= 0
  end function

  subroutine pcc_on(template, offset)
    class(*), intent(in) :: template, offset
    call on(whole(template), whole(offset))
  end subroutine

  subroutine pcc_inner(first, last, step)
    class(*), intent(in) :: first, last, step
    call inner(whole(first), whole(last), whole(step))
  end subroutine

  subroutine pcc_may_cut(halo)
    class(*), intent(in) :: halo
    call may_cut(whole(halo))
  end subroutine

  subroutine pcc_weigh_cut(weight)
    class(*), intent(in) :: weight
    call weigh_cut(whole(weight))
  end subroutine

  subroutine pcc_cyclic(cells)
    class(*), intent(in) :: cells
    call cyclic(whole(cells))
  end subroutine

  integer(wide) function pcc_head(level)
    class(*), intent(in) :: level
    pcc_head = head(whole(level))
  end function

  integer(wide) function pcc_tail(level)
    class(*), intent(in) :: level
    pcc_tail = tail(whole(level))
  end function

  logical function pcc_next_tile()
    pcc_next_tile = next_tile() /= 0
  end function

  subroutine pcc_machine(name, figure)
    character(*), intent(in) :: name
    class(*), intent(in) :: figure
    call set_machine(name, len(name, wide), whole(figure))
  end subroutine

  subroutine pcc_last_work(work)
    class(*), intent(in) :: work
    call last_work(whole(work))
  end subroutine

  subroutine pcc_require(condition)
    logical, intent(in) :: condition
    call require_true(merge(1_c_int, 0_c_int, condition))
  end subroutine

  logical function pcc_in_slabs(template, trips, least)
    class(*), intent(in) :: template, trips, least
    pcc_in_slabs = in_slabs(whole(template), whole(trips), whole(least)) /= 0
  end function

  logical function pcc_everywhere(condition)
    logical, intent(in) :: condition
    pcc_everywhere = true_everywhere(merge(1_c_int, 0_c_int, condition)) /= 0
  end function

  logical function pcc_owner(site)
    character(*), intent(in) :: site
    pcc_owner = begin_owner(site, len(site, wide)) /= 0
  end function

  logical function pcc_mine()
    pcc_mine = mine() /= 0
  end function

  logical function pcc_need(site)
    character(*), intent(in) :: site
    pcc_need = begin_need(site, len(site, wide), 0_c_int) /= 0
  end function

  logical function pcc_need_on_root(site)
    character(*), intent(in) :: site
    pcc_need_on_root = begin_need(site, len(site, wide), 1_c_int) /= 0
  end function

  logical function pcc_tasks(site, size, values)
    character(*), intent(in) :: site
    class(*), intent(in) :: size, values
    pcc_tasks = begin_tasks(site, len(site, wide), whole(size), whole(values)) /= 0
  end function

  subroutine pcc_task(work, pace, divisible)
    class(*), intent(in) :: work, pace, divisible
    call task(whole(work), whole(pace), whole(divisible))
  end subroutine

  subroutine pcc_follows(number)
    class(*), intent(in) :: number
    call follows(whole(number))
  end subroutine

  subroutine pcc_most_ranks(number)
    class(*), intent(in) :: number
    call most_ranks(whole(number))
  end subroutine

  subroutine pcc_uses(number)
    class(*), intent(in) :: number
    call uses(whole(number))
  end subroutine

  subroutine pcc_sets(number)
    class(*), intent(in) :: number
    call sets(whole(number))
  end subroutine

  subroutine pcc_time_tasks(path, heading)
    character(*), intent(in) :: path, heading
    call begin_timing(path, len(path, wide), heading, len(heading, wide))
  end subroutine

  subroutine pcc_stop_clock(name, work)
    character(*), intent(in) :: name
    class(*), intent(in) :: work
    call add_time(name, len(name, wide), whole(work))
  end subroutine

  subroutine pcc_reads_family(family)
    class(*), intent(in) :: family
    call reads_family(whole(family))
  end subroutine

  ! With the array's lower bounds, sections count in its own subscripts rather than from 0.
  subroutine pcc_array(address, family, lower)
    type(*), target :: address(..)
    class(*), intent(in) :: family
    integer(wide), intent(in), optional :: lower(:)
    integer :: dim
    origin = 0
    if (present(lower)) then
      do dim = 1, size(lower)
        origin = origin - lower(dim)*pcc_stride(address, dim)
      end do
    end if
    call begin_group(start_of(address), whole(family), 0_c_int)
  end subroutine

  subroutine pcc_input(n)
    class(*), intent(in) :: n
    call add_input(whole(n))
  end subroutine

  subroutine pcc_input_at(address)
    type(*), target :: address(..)
    call add_input_at(start_of(address))
  end subroutine

  logical function pcc_inspect()
    pcc_inspect = inspect() /= 0
  end function

  subroutine pcc_reads(bytes, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15)
    class(*), intent(in) :: bytes
    type(pcc_axis), intent(in), optional :: x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15
    call section(0_c_int, bytes, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15)
  end subroutine

  subroutine pcc_writes(bytes, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15)
    class(*), intent(in) :: bytes
    type(pcc_axis), intent(in), optional :: x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15
    call section(1_c_int, bytes, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15)
  end subroutine

  subroutine pcc_overwrites(bytes, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15)
    class(*), intent(in) :: bytes
    type(pcc_axis), intent(in), optional :: x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15
    call section(2_c_int, bytes, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15)
  end subroutine

  subroutine pcc_leaves(bytes, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15)
    class(*), intent(in) :: bytes
    type(pcc_axis), intent(in), optional :: x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15
    call section(3_c_int, bytes, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15)
  end subroutine

  subroutine section(access, bytes, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15)
    integer(c_int), intent(in) :: access
    class(*), intent(in) :: bytes
    type(pcc_axis), intent(in), optional :: x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15
    type(pcc_axis) :: axes(16)
    integer(wide) :: count
    count = 0
    if (origin /= 0) call add(pcc_at(origin))
    call add(x1); call add(x2); call add(x3); call add(x4); call add(x5)
    call add(x6); call add(x7); call add(x8); call add(x9); call add(x10)
    call add(x11); call add(x12); call add(x13); call add(x14); call add(x15)
    call add_section(access, whole(bytes), axes, count)
  contains
    subroutine add(axis)
      type(pcc_axis), intent(in), optional :: axis
      if (.not. present(axis)) return
      count = count + 1
      axes(count) = axis
    end subroutine
  end subroutine

  pure type(pcc_axis) function pcc_at(bytes)
    class(*), intent(in) :: bytes
    pcc_at = pcc_axis(0, whole(bytes), 0, 1, 0, 1, 1)
  end function

  pure type(pcc_axis) function pcc_range(stride, lo, hi)
    class(*), intent(in) :: stride, lo, hi
    pcc_range = pcc_axis(0, whole(stride), 0, whole(lo), 0, whole(hi), 1)
  end function

  pure type(pcc_axis) function pcc_along(stride, lo, hi)
    class(*), intent(in) :: stride, lo, hi
    pcc_along = pcc_axis(0, whole(stride), 1, whole(lo), 1, whole(hi), 1)
  end function

  pure type(pcc_axis) function pcc_moving(stride, a, lo, b, hi)
    class(*), intent(in) :: stride, a, lo, b, hi
    pcc_moving = pcc_axis(0, whole(stride), whole(a), whole(lo), whole(b), whole(hi), 1)
  end function

  pure type(pcc_axis) function pcc_divided(stride, a, lo, b, hi, d)
    class(*), intent(in) :: stride, a, lo, b, hi, d
    pcc_divided = pcc_axis(1, whole(stride), whole(a), whole(lo), whole(b), whole(hi), whole(d))
  end function

  pure type(pcc_axis) function pcc_wrapped(stride, a, lo, b, hi, m)
    class(*), intent(in) :: stride, a, lo, b, hi, m
    pcc_wrapped = pcc_axis(2, whole(stride), whole(a), whole(lo), whole(b), whole(hi), whole(m))
  end function

  pure type(pcc_axis) function pcc_clipped(stride, a, lo, b, hi, n)
    class(*), intent(in) :: stride, a, lo, b, hi, n
    pcc_clipped = pcc_axis(5, whole(stride), whole(a), whole(lo), whole(b), whole(hi), whole(n))
  end function

  pure type(pcc_axis) function pcc_tracking(stride, level, a, lo, hi)
    class(*), intent(in) :: stride, level, a, lo, hi
    pcc_tracking = pcc_axis(4, whole(stride), whole(a), whole(lo), 0, whole(hi), whole(level))
  end function

  pure type(pcc_axis) function pcc_follow()
    pcc_follow = pcc_axis(3, 0, 0, 0, 0, 0, 1)
  end function

  logical function pcc_root()
    pcc_root = root() /= 0
  end function

  type(file_part) function locate_items(unit, position, reads) result(part)
    class(*), intent(in) :: unit
    class(*), intent(in), optional :: position
    logical, intent(in) :: reads
    character(16) :: form, action, order
    integer(wide) :: longest, next
    integer :: status
    part%unit = int(whole(unit), c_int)
    inquire (part%unit, form=form, access=part%access, action=action, convert=order, recl=longest, iostat=status)
    if (status /= 0 .or. form /= "UNFORMATTED" .or. action == merge("WRITE", "READ ", reads)) return
    if ((order == "LITTLE_ENDIAN") .neqv. (iachar(transfer(1_c_int, "a")) == 1)) return
    part%framed = merge(1, 0, part%access == "SEQUENTIAL")
    part%records = items_records()
    select case (part%access)
    case ("SEQUENTIAL")
      if (present(position) .or. (longest < huge(0_c_int) .and. items_length(0_c_int) > longest)) return
      call ftell(part%unit, part%start)
    case ("STREAM")
      if (present(position) .and. part%records > 0) return
      inquire (part%unit, pos=next)
      if (present(position)) next = whole(position)
      part%start = next - 1
    case default
      if (.not. present(position) .or. part%records /= 1 .or. items_length(0_c_int) > longest) return
      part%start = (whole(position) - 1)*longest
    end select
    part%finish = part%start + items_length(part%framed)
    flush (part%unit, iostat=status)
    if (status == 0 .and. part%start >= 0) part%descriptor = fnum(part%unit)
  end function

  ! Rank 0 first brings its unit to the state that the WRITE would leave, and the ranks then fill in the bytes.
  logical function pcc_write_items(site, unit, position) result(is_done)
    character(*), intent(in) :: site
    class(*), intent(in) :: unit
    class(*), intent(in), optional :: position
    type(file_part) :: part
    integer :: status
    integer(4) :: seek_status
    is_done = plan_items(site, len(site, wide), 0_c_int) /= 0
    if (.not. is_done) return
    if (pcc_root()) part = locate_items(unit, position, .false.)
    if (part%descriptor >= 0) then
      select case (part%access)
      case ("SEQUENTIAL")
        write (part%unit, iostat=status)
        seek_status = 1
        if (status == 0) call fseek(part%unit, part%finish - 1, 0, seek_status)
        status = seek_status
        if (status == 0) call fputc(part%unit, achar(0), status)
      case ("STREAM")
        write (part%unit, pos=part%finish, iostat=status) achar(0)
      case default
        write (part%unit, rec=whole(position), iostat=status)
      end select
      if (status == 0) flush (part%unit, iostat=status)
      is_done = status == 0
    end if
    is_done = move_items(merge(part%descriptor, -1_c_int, is_done), part%start, part%framed) /= 0
    if (is_done .or. part%descriptor < 0) return
    if (part%access == "SEQUENTIAL") call fseek(part%unit, part%start, 0, seek_status)
    if (part%access == "STREAM") write (part%unit, pos=part%start + 1, iostat=status)
  end function

  ! The ranks take their bytes, and rank 0's unit then passes over them.
  logical function pcc_read_items(site, unit, position) result(is_done)
    character(*), intent(in) :: site
    class(*), intent(in) :: unit
    class(*), intent(in), optional :: position
    type(file_part) :: part
    integer(wide) :: record
    is_done = plan_items(site, len(site, wide), 1_c_int) /= 0
    if (.not. is_done) return
    if (pcc_root()) part = locate_items(unit, position, .true.)
    is_done = move_items(part%descriptor, part%start, part%framed) /= 0
    if (.not. is_done .or. part%descriptor < 0) return
    select case (part%access)
    case ("SEQUENTIAL")
      do record = 1, part%records
        read (part%unit)
      end do
    case ("STREAM")
      read (part%unit, pos=part%finish + 1)
    case default
      read (part%unit, rec=whole(position))
    end select
  end function

  ! Broadcasts the state of RANDOM_NUMBER from rank 0.
  subroutine pcc_share_seed()
    integer, allocatable :: seed(:)
    integer :: words
    call random_seed(size=words)
    allocate (seed(words))
    call random_seed(get=seed)
    call pcc_share(seed)
    call random_seed(put=seed)
  end subroutine
end module
