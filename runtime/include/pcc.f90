! pcc's environment for hand-written parallel code. pcc.h documents each call. In Fortran:
!
! - A buffer is a scalar, string or array of any plain type, and its length goes with it.
! - What C returns from a call that communicates is a last argument, which is optional where it can be.
! - Dimensions count from 1. Nodes, coordinates and positions in files count from 0, as in C.
! - A buffer for pcc_start_send, pcc_start_receive or pcc_handle must be contiguous, and a TARGET.
! - A handler is a BIND(C) subroutine.
!
! Whatever takes a buffer is BIND(C), because only then does gfortran pass the true length of a string.
module pcc
  use, intrinsic :: iso_c_binding, only: c_char, c_funloc, c_funptr, c_int, c_loc, c_null_char, c_null_funptr, &
    c_null_ptr, c_ptr, wide => c_int64_t
  use, intrinsic :: iso_fortran_env, only: output_unit
  use pcc_runtime, only: whole, pcc_bytes, pcc_sum, pcc_product, pcc_min, pcc_max, pcc_and, pcc_or, pcc_eqv, pcc_neqv, &
    pcc_bit_and, pcc_bit_or, pcc_bit_xor
  implicit none
  private

  public :: pcc_node, pcc_nodes, pcc_has_host
  public :: pcc_send, pcc_receive, pcc_exchange_with, pcc_probe
  public :: pcc_start_send, pcc_start_receive, pcc_test, pcc_wait, pcc_handle, pcc_stop_handling, pcc_poll
  public :: pcc_broadcast_from, pcc_combine, pcc_concatenate, pcc_sync
  public :: pcc_sum, pcc_product, pcc_min, pcc_max, pcc_and, pcc_or, pcc_eqv, pcc_neqv
  public :: pcc_bit_and, pcc_bit_or, pcc_bit_xor
  public :: pcc_line, pcc_ring, pcc_mesh, pcc_torus, pcc_hypercube, pcc_coordinate, pcc_node_at, pcc_neighbour
  public :: pcc_open, pcc_set_mode, pcc_read, pcc_write, pcc_print, pcc_seek, pcc_tell, pcc_close

  integer, parameter, public :: pcc_any = -1, pcc_host = -2, pcc_nobody = -3, pcc_last_type = 16383
  integer, parameter, public :: pcc_synchronous = 1, pcc_multi = 2, pcc_asynchronous = 3
  integer, parameter, public :: pcc_stdin = 0, pcc_stdout = 1, pcc_stderr = 2

  type, bind(c), public :: pcc_message
    integer(c_int) :: node, type
    integer(wide) :: bytes, sent
  end type

  type, bind(c), public :: pcc_topology
    integer(c_int) :: dimensions = -1, wraps = 0, extents(24) = 0
  end type

  abstract interface
    subroutine message_handler(message) bind(c)
      import
      type(pcc_message), intent(in) :: message
    end subroutine
  end interface

  interface
    subroutine pcc_combine(op, values) bind(c, name="pcc_combine_described")
      import
      integer(c_int), value :: op
      type(*) :: values(..)
    end subroutine
    subroutine pcc_sync() bind(c)
    end subroutine
    type(pcc_topology) function pcc_line() bind(c)
      import
    end function
    type(pcc_topology) function pcc_ring() bind(c)
      import
    end function
    type(pcc_topology) function pcc_hypercube() bind(c)
      import
    end function
  end interface

  ! What the procedures below stand on.
  interface
    integer(c_int) function c_node() bind(c, name="pcc_node")
      import
    end function
    integer(c_int) function c_nodes() bind(c, name="pcc_nodes")
      import
    end function
    integer(c_int) function c_has_host() bind(c, name="pcc_has_host")
      import
    end function
    subroutine c_send(data, bytes, to, type) bind(c, name="pcc_send")
      import
      type(c_ptr), value :: data
      integer(wide), value :: bytes
      integer(c_int), value :: to, type
    end subroutine
    type(pcc_message) function c_receive(buffer, room, from, type) bind(c, name="pcc_receive")
      import
      type(c_ptr), value :: buffer
      integer(wide), value :: room
      integer(c_int), value :: from, type
    end function
    type(pcc_message) function c_exchange(data, bytes, to, buffer, room, from, type) bind(c, name="pcc_exchange_with")
      import
      type(c_ptr), value :: data, buffer
      integer(wide), value :: bytes, room
      integer(c_int), value :: to, from, type
    end function
    integer(c_int) function c_probe(from, type, found) bind(c, name="pcc_probe")
      import
      integer(c_int), value :: from, type
      type(pcc_message), optional :: found
    end function
    integer(c_int) function c_start_send(data, bytes, to, type) bind(c, name="pcc_start_send")
      import
      type(c_ptr), value :: data
      integer(wide), value :: bytes
      integer(c_int), value :: to, type
    end function
    integer(c_int) function c_start_receive(buffer, room, from, type) bind(c, name="pcc_start_receive")
      import
      type(c_ptr), value :: buffer
      integer(wide), value :: room
      integer(c_int), value :: from, type
    end function
    integer(c_int) function c_test(request, received) bind(c, name="pcc_test")
      import
      integer(c_int), value :: request
      type(pcc_message), optional :: received
    end function
    type(pcc_message) function c_wait(request) bind(c, name="pcc_wait")
      import
      integer(c_int), value :: request
    end function
    subroutine c_handle(handler, buffer, room, from, type) bind(c, name="pcc_handle")
      import
      type(c_funptr), value :: handler
      type(c_ptr), value :: buffer
      integer(wide), value :: room
      integer(c_int), value :: from, type
    end subroutine
    integer(c_int) function c_poll() bind(c, name="pcc_poll")
      import
    end function
    subroutine c_broadcast(data, bytes, from) bind(c, name="pcc_broadcast_from")
      import
      type(c_ptr), value :: data
      integer(wide), value :: bytes
      integer(c_int), value :: from
    end subroutine
    integer(wide) function c_concatenate(data, bytes, buffer, room, sizes) bind(c, name="pcc_concatenate")
      import
      type(c_ptr), value :: data, buffer
      integer(wide), value :: bytes, room
      integer(wide), optional :: sizes(*)
    end function
    type(pcc_topology) function c_mesh(dimensions, extents) bind(c, name="pcc_mesh")
      import
      integer(c_int), value :: dimensions
      integer(c_int), intent(in) :: extents(*)
    end function
    type(pcc_topology) function c_torus(dimensions, extents) bind(c, name="pcc_torus")
      import
      integer(c_int), value :: dimensions
      integer(c_int), intent(in) :: extents(*)
    end function
    integer(c_int) function c_coordinate(topology, node, dimension) bind(c, name="pcc_coordinate")
      import
      type(pcc_topology), intent(in) :: topology
      integer(c_int), value :: node, dimension
    end function
    integer(c_int) function c_node_at(topology, coordinates) bind(c, name="pcc_node_at")
      import
      type(pcc_topology), intent(in) :: topology
      integer(c_int), intent(in) :: coordinates(*)
    end function
    integer(c_int) function c_neighbour(topology, dimension, steps) bind(c, name="pcc_neighbour")
      import
      type(pcc_topology), intent(in) :: topology
      integer(c_int), value :: dimension, steps
    end function
    integer(c_int) function c_open(path, access, mode) bind(c, name="pcc_open")
      import
      character(kind=c_char), intent(in) :: path(*), access(*)
      integer(c_int), value :: mode
    end function
    subroutine c_set_mode(file, mode) bind(c, name="pcc_set_mode")
      import
      integer(c_int), value :: file, mode
    end subroutine
    integer(wide) function c_read(file, buffer, bytes) bind(c, name="pcc_read")
      import
      integer(c_int), value :: file
      type(c_ptr), value :: buffer
      integer(wide), value :: bytes
    end function
    integer(wide) function c_write(file, data, bytes) bind(c, name="pcc_write")
      import
      integer(c_int), value :: file
      type(c_ptr), value :: data
      integer(wide), value :: bytes
    end function
    subroutine c_seek(file, position) bind(c, name="pcc_seek")
      import
      integer(c_int), value :: file
      integer(wide), value :: position
    end subroutine
    integer(wide) function c_tell(file) bind(c, name="pcc_tell")
      import
      integer(c_int), value :: file
    end function
    integer(c_int) function c_close(file) bind(c, name="pcc_close")
      import
      integer(c_int), value :: file
    end function
    integer(wide) function runs_in(buffer) bind(c, name="pcc_runs_in")
      import
      type(*), intent(in) :: buffer(..)
    end function
    subroutine misuse(call, cause) bind(c, name="pcc_misuse")
      import
      character(kind=c_char), intent(in) :: call(*), cause(*)
    end subroutine
  end interface

contains

  elemental integer(c_int) function narrow(n)
    integer, intent(in) :: n
    narrow = int(n, c_int)
  end function

  subroutine require(condition, call, cause)
    logical, intent(in) :: condition
    character(*), intent(in) :: call, cause
    if (.not. condition) call misuse(call//c_null_char, cause//c_null_char)
  end subroutine

  ! The address of a buffer that stays in use after the call, so that a copy will not do.
  type(c_ptr) function lasting(buffer, call)
    type(*), target :: buffer(..)
    character(*), intent(in) :: call
    call require(runs_in(buffer) <= 1, call, "the buffer is not contiguous")
    lasting = c_loc(buffer)
  end function

  integer function pcc_node()
    pcc_node = c_node()
  end function

  integer function pcc_nodes()
    pcc_nodes = c_nodes()
  end function

  logical function pcc_has_host()
    pcc_has_host = c_has_host() /= 0
  end function

  subroutine pcc_send(data, to, type) bind(c, name="pcc_fortran_send")
    type(*), target, contiguous, intent(in) :: data(..)
    integer, intent(in) :: to, type
    call c_send(c_loc(data), pcc_bytes(data), narrow(to), narrow(type))
  end subroutine

  subroutine pcc_receive(buffer, from, type, received) bind(c, name="pcc_fortran_receive")
    type(*), target, contiguous, intent(inout) :: buffer(..)
    integer, intent(in) :: from, type
    type(pcc_message), intent(out), optional :: received
    type(pcc_message) :: message
    message = c_receive(c_loc(buffer), pcc_bytes(buffer), narrow(from), narrow(type))
    if (present(received)) received = message
  end subroutine

  subroutine pcc_exchange_with(data, to, buffer, from, type, received) bind(c, name="pcc_fortran_exchange_with")
    type(*), target, contiguous, intent(in) :: data(..)
    type(*), target, contiguous, intent(inout) :: buffer(..)
    integer, intent(in) :: to, from, type
    type(pcc_message), intent(out), optional :: received
    type(pcc_message) :: message
    message = c_exchange(c_loc(data), pcc_bytes(data), narrow(to), c_loc(buffer), pcc_bytes(buffer), &
                         narrow(from), narrow(type))
    if (present(received)) received = message
  end subroutine

  logical function pcc_probe(from, type, found)
    integer, intent(in) :: from, type
    type(pcc_message), intent(out), optional :: found
    pcc_probe = c_probe(narrow(from), narrow(type), found) /= 0
  end function

  subroutine pcc_start_send(data, to, type, request) bind(c, name="pcc_fortran_start_send")
    type(*), target :: data(..)
    integer, intent(in) :: to, type
    integer, intent(out) :: request
    request = c_start_send(lasting(data, "pcc_start_send"), pcc_bytes(data), narrow(to), narrow(type))
  end subroutine

  subroutine pcc_start_receive(buffer, from, type, request) bind(c, name="pcc_fortran_start_receive")
    type(*), target :: buffer(..)
    integer, intent(in) :: from, type
    integer, intent(out) :: request
    request = c_start_receive(lasting(buffer, "pcc_start_receive"), pcc_bytes(buffer), narrow(from), narrow(type))
  end subroutine

  logical function pcc_test(request, received)
    integer, intent(in) :: request
    type(pcc_message), intent(out), optional :: received
    pcc_test = c_test(narrow(request), received) /= 0
  end function

  subroutine pcc_wait(request, received)
    integer, intent(in) :: request
    type(pcc_message), intent(out), optional :: received
    type(pcc_message) :: message
    message = c_wait(narrow(request))
    if (present(received)) received = message
  end subroutine

  subroutine pcc_handle(handler, buffer, from, type) bind(c, name="pcc_fortran_handle")
    procedure(message_handler) :: handler
    type(*), target :: buffer(..)
    integer, intent(in) :: from, type
    call c_handle(c_funloc(handler), lasting(buffer, "pcc_handle"), pcc_bytes(buffer), narrow(from), narrow(type))
  end subroutine

  subroutine pcc_stop_handling(from, type)
    integer, intent(in) :: from, type
    call c_handle(c_null_funptr, c_null_ptr, 0_wide, narrow(from), narrow(type))
  end subroutine

  subroutine pcc_poll(handled)
    integer, intent(out), optional :: handled
    integer :: count
    count = c_poll()
    if (present(handled)) handled = count
  end subroutine

  subroutine pcc_broadcast_from(data, from) bind(c, name="pcc_fortran_broadcast_from")
    type(*), target, contiguous, intent(inout) :: data(..)
    integer, intent(in) :: from
    call c_broadcast(c_loc(data), pcc_bytes(data), narrow(from))
  end subroutine

  subroutine pcc_concatenate(data, buffer, sizes) bind(c, name="pcc_fortran_concatenate")
    type(*), target, contiguous, intent(in) :: data(..)
    type(*), target, contiguous, intent(inout) :: buffer(..)
    integer(wide), intent(out), optional :: sizes(:)
    integer(wide), allocatable :: each(:)
    integer(wide) :: total
    allocate (each(pcc_nodes()))
    if (present(sizes)) call require(size(sizes) >= size(each), "pcc_concatenate", "there are more nodes than sizes")
    total = c_concatenate(c_loc(data), pcc_bytes(data), c_loc(buffer), pcc_bytes(buffer), each)
    if (present(sizes)) sizes(:size(each)) = each
  end subroutine

  type(pcc_topology) function pcc_mesh(extents)
    integer, intent(in) :: extents(:)
    pcc_mesh = c_mesh(size(extents, kind=c_int), narrow(extents))
  end function

  type(pcc_topology) function pcc_torus(extents)
    integer, intent(in) :: extents(:)
    pcc_torus = c_torus(size(extents, kind=c_int), narrow(extents))
  end function

  integer function pcc_coordinate(topology, node, dimension)
    type(pcc_topology), intent(in) :: topology
    integer, intent(in) :: node, dimension
    pcc_coordinate = c_coordinate(topology, narrow(node), narrow(dimension - 1))
  end function

  integer function pcc_node_at(topology, coordinates)
    type(pcc_topology), intent(in) :: topology
    integer, intent(in) :: coordinates(:)
    call require(size(coordinates) == topology%dimensions, "pcc_node_at", "it needs one coordinate a dimension")
    pcc_node_at = c_node_at(topology, narrow(coordinates))
  end function

  integer function pcc_neighbour(topology, dimension, steps)
    type(pcc_topology), intent(in) :: topology
    integer, intent(in) :: dimension, steps
    pcc_neighbour = c_neighbour(topology, narrow(dimension - 1), narrow(steps))
  end function

  subroutine pcc_open(path, access, mode, file)
    character(*), intent(in) :: path, access
    integer, intent(in) :: mode
    integer, intent(out) :: file
    file = c_open(trim(path)//c_null_char, trim(access)//c_null_char, narrow(mode))
  end subroutine

  subroutine pcc_set_mode(file, mode)
    integer, intent(in) :: file, mode
    call c_set_mode(narrow(file), narrow(mode))
  end subroutine

  ! Without `count`, an error or the end of the file ends the job, as it does in a READ without IOSTAT.
  subroutine pcc_read(file, buffer, count) bind(c, name="pcc_fortran_read")
    integer, intent(in) :: file
    type(*), target, contiguous, intent(inout) :: buffer(..)
    integer(wide), intent(out), optional :: count
    call conclude(c_read(narrow(file), c_loc(buffer), pcc_bytes(buffer)), pcc_bytes(buffer), "pcc_read", count)
  end subroutine

  subroutine pcc_write(file, data, count) bind(c, name="pcc_fortran_write")
    integer, intent(in) :: file
    type(*), target, contiguous, intent(in) :: data(..)
    integer(wide), intent(out), optional :: count
    if (file == pcc_stdout) flush (output_unit)
    call conclude(c_write(narrow(file), c_loc(data), pcc_bytes(data)), pcc_bytes(data), "pcc_write", count)
  end subroutine

  ! Writes a line, without its trailing blanks.
  subroutine pcc_print(file, line)
    integer, intent(in) :: file
    character(*), intent(in) :: line
    call pcc_write(file, trim(line)//new_line(line))
  end subroutine

  subroutine conclude(outcome, wanted, call, count)
    integer(wide), intent(in) :: outcome, wanted
    character(*), intent(in) :: call
    integer(wide), intent(out), optional :: count
    if (present(count)) count = outcome
    call require(present(count) .or. outcome == wanted, call, "the file has ended or failed")
  end subroutine

  subroutine pcc_seek(file, position)
    integer, intent(in) :: file
    class(*), intent(in) :: position
    call c_seek(narrow(file), whole(position))
  end subroutine

  integer(wide) function pcc_tell(file)
    integer, intent(in) :: file
    pcc_tell = c_tell(narrow(file))
  end function

  subroutine pcc_close(file, status)
    integer, intent(in) :: file
    integer, intent(out), optional :: status
    integer :: outcome
    outcome = c_close(narrow(file))
    if (present(status)) status = outcome
    call require(present(status) .or. outcome == 0, "pcc_close", "the file could not be written")
  end subroutine
end module
