! The twin of host.c.
program host
  use pcc
  implicit none
  type(pcc_message) :: got
  integer :: value = 0, total = 0, senders = 0, node
  if (pcc_node() == pcc_host) read *, value
  call pcc_broadcast_from(value, pcc_host)
  if (pcc_node() == pcc_host) then
    do node = 1, pcc_nodes()
      call pcc_receive(value, pcc_any, pcc_any, got)
      total = total + value
      if (got%node == got%type) senders = senders + 1
    end do
    print '(i0, 1x, i0)', senders, total
  else if (pcc_has_host()) then
    value = value*(pcc_node() + 1)
    call pcc_combine(pcc_sum, value)
    call pcc_send(value, pcc_host, pcc_node())
  end if
end program
