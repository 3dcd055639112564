! One misuse for each argument.
program misuse
  use pcc
  character(10) :: which
  integer, target :: grid(4, 4), request
  call get_command_argument(1, which)
  if (which == 'strided') call pcc_start_receive(grid(1, :), pcc_any, pcc_any, request)
  if (which == 'cycle') call pcc_receive(grid, pcc_any, 3)
  if (which == 'mesh') print *, pcc_neighbour(pcc_mesh([2, 0]), 1, 1)
  if (which == 'end') call pcc_read(pcc_stdin, grid)
end program
