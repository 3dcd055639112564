! A counter that steps with a loop, a flag that some iterations clear, and a timed, talkative
! mode that a variable turns on. With the mode on, every rank must see one clock and print once.
program inductions
  implicit none
  integer, parameter :: n = 157
  integer :: a(3*n), b(n), i, k, pass, total
  integer(8) :: ticks
  logical :: settled, timed

  k = 0
  do i = 1, n ! expect: parallel
    a(k + 1) = i
    a(k + 2) = mod(i*i, 89)
    k = k + 3
    a(k) = -i
  end do
  print *, k

  settled = .true.
  do i = n, 1, -1 ! expect: parallel
    b(i) = a(3*i - 1)
    if (b(i) == 87) settled = .false.
  end do
  print *, settled

  do pass = 1, 3
    timed = pass > 1
    do i = 1, n ! expect: parallel
      if (timed) then
        call system_clock(ticks)
        if (mod(i, 50) == 0) print *, i, b(i)
        if (pass == 3 .and. i == 120) stop
      end if
      b(i) = b(i) + a(i)
    end do
    total = sum(b)
    print *, total
  end do
end program inductions
