! Every call of the module pcc in a node-only program, with the output of nodes.c.
module tests
  use pcc
  implicit none
  integer, parameter :: long = 50000
  integer :: me, n, next, previous, total = 0, answers = 0
  integer, target :: out(long), in(long) = 0, note
  type(pcc_message) :: got
  character(64) :: line
contains
  subroutine check(condition, number)
    logical, intent(in) :: condition
    integer, intent(in) :: number
    if (.not. condition) error stop 100 + number
  end subroutine

  subroutine messages
    character(7) :: text = '-------'
    integer :: i, incoming, outgoing, grid(3, 3)
    out = [(me + i, i=1, long)]
    call pcc_send(out, next, 1)
    call pcc_send('abcde', next, 2)
    call pcc_send(out(1:6:2), next, 3)
    call pcc_receive(text(:3), pcc_any, 2, got)
    call check(got%node == previous .and. got%bytes == 3 .and. got%sent == 5 .and. text == 'abc----', 1)
    call pcc_receive(in(:2), previous, pcc_any, got)
    call check(got%type == 1 .and. got%sent == sizeof(out) .and. all(in(:3) == [previous + 1, previous + 2, 0]), 2)
    do while (.not. pcc_probe(pcc_any, pcc_any, got))
    end do
    grid = 0
    call pcc_receive(grid(2, :), got%node, got%type)
    call check(all(grid(2, :) == previous + [1, 3, 5]) .and. count(grid /= 0) == 3, 3)
    call pcc_send(me, next, 2)
    call pcc_receive(in, previous, 2, got)
    call check(got%bytes == sizeof(me) .and. all(in(:2) == [previous, previous + 2]), 4)

    call pcc_start_receive(in, previous, 4, incoming)
    call check(.not. pcc_test(incoming), 5)
    call pcc_sync()
    call pcc_start_send(out, next, 4, outgoing)
    do while (.not. pcc_test(incoming, got))
    end do
    call pcc_wait(outgoing)
    call check(got%bytes == sizeof(in) .and. in(long) == previous + long, 6)
    call pcc_exchange_with(out, previous, in, next, 5, got)
    call check(got%node == next .and. in(long) == next + long, 7)
  end subroutine

  subroutine add(message) bind(c)
    type(pcc_message), intent(in) :: message
    if (message%type == 7) total = total + note
    if (message%type == 7) call pcc_send(0, message%node, 8)
    if (message%type == 8) answers = answers + 1
  end subroutine

  subroutine handlers
    integer :: node
    call pcc_handle(add, note, pcc_any, pcc_any)
    do node = 0, n - 1
      call pcc_send(me + 1, node, 7)
    end do
    call pcc_sync()
    call check(total == n*(n + 1)/2 .and. answers == n, 8)
    call pcc_sync()
    call pcc_send(0, next, 8)
    do while (answers == n)
      call pcc_poll()
    end do
    call pcc_stop_handling(pcc_any, pcc_any)
  end subroutine

  subroutine collectives
    real(8) :: sums(2, 2)
    complex :: turn
    logical :: every
    character(7) :: joined = ''
    integer(8) :: sizes(8), most
    in(long) = me
    sums = me + 1
    turn = (0, 1)
    every = me /= 2
    most = me
    call pcc_broadcast_from(in, n - 1)
    call pcc_combine(pcc_sum, sums(1, :))
    call pcc_combine(pcc_product, turn)
    call pcc_combine(pcc_and, every)
    call pcc_combine(pcc_max, most)
    call check(in(long) == n - 1 .and. all(sums(1, :) == n*(n + 1)/2) .and. all(sums(2, :) == me + 1), 9)
    call check(turn == (0, 1)**n .and. (every .eqv. n < 3) .and. most == n - 1, 10)
    call pcc_concatenate(repeat(achar(97 + me), mod(me, 3) + 1), joined, sizes)
    call check(sizes(n) == mod(n - 1, 3) + 1, 11)
    call pcc_print(pcc_stdout, 'joined '//joined)
  end subroutine

  subroutine topologies
    type(pcc_topology) :: mesh, cube
    integer :: width, d
    mesh = pcc_mesh([0, 0])
    width = mesh%extents(1)
    call check(pcc_neighbour(pcc_line(), 1, 1) == merge(me + 1, pcc_nobody, me + 1 < n), 12)
    call check(pcc_neighbour(pcc_ring(), 1, -1) == previous, 13)
    call check(pcc_coordinate(mesh, me, 2) == me/width .and. pcc_node_at(mesh, [mod(me, width), me/width]) == me, 14)
    call check(pcc_neighbour(pcc_torus([0, 1, 0]), 3, 1) == mod(me + width, n), 15)
    if (iand(n, n - 1) == 0) then
      cube = pcc_hypercube()
      call check(all([(pcc_neighbour(cube, d, 1) == ieor(me, 2**(d - 1)), d=1, cube%dimensions)]), 16)
    end if
    write (line, '(a, 2(1x, i0))') 'mesh', mesh%extents(:2)
    call pcc_print(pcc_stdout, line)
  end subroutine

  subroutine files
    integer :: file
    integer(8) :: end, count
    character(2) :: pair
    call pcc_open('missing', 'r', pcc_multi, file)
    call check(file == -1, 17)
    call pcc_open('data', 'w+', pcc_synchronous, file)
    call pcc_write(file, achar(48 + n)//':')
    call pcc_set_mode(file, pcc_multi)
    call pcc_write(file, repeat(achar(97 + me), mod(me, 2) + 1))
    end = pcc_tell(file)
    call pcc_set_mode(file, pcc_asynchronous)
    call pcc_seek(file, end + n - 1 - me)
    call pcc_write(file, achar(65 + me))
    call pcc_set_mode(file, pcc_multi)
    call pcc_seek(file, end)
    call pcc_read(file, pair(1:1))
    call check(pair(1:1) == achar(64 + n - me), 18)
    call pcc_set_mode(file, pcc_synchronous)
    call pcc_seek(file, 0)
    call pcc_read(file, line, count)
    call pcc_close(file)
    call pcc_print(pcc_stdout, 'file '//line(:count))

    call pcc_read(pcc_stdin, pair)
    call pcc_set_mode(pcc_stdin, pcc_multi)
    call pcc_set_mode(pcc_stdout, pcc_multi)
    call pcc_read(pcc_stdin, pair)
    call pcc_write(pcc_stdout, pair(2:2)//' ')
    call pcc_set_mode(pcc_stdin, pcc_asynchronous)
    call pcc_set_mode(pcc_stdout, pcc_asynchronous)
    if (me == n - 1) call pcc_read(pcc_stdin, pair)
    if (me == n - 1) call pcc_print(pcc_stdout, 'last '//pair(1:1))
  end subroutine
end module

program nodes
  use pcc
  use tests
  me = pcc_node()
  n = pcc_nodes()
  next = mod(me + 1, n)
  previous = mod(me + n - 1, n)
  call check(.not. pcc_has_host(), 0)
  call messages
  call pcc_sync()
  call handlers
  call collectives
  call topologies
  call files
end program
