! Unformatted files of distributed arrays. A line marked "multi" must move them without a gather.
program binary
  implicit none
  integer, parameter :: n = 400, m = 500
  real(8) :: a(n, m), b(n, m)
  integer :: i, j, count, status
  integer(8) :: bytes
  character(4) :: word

  call change(1)
  open (10, file='sequential', form='unformatted')
  write (10) 'head'
  write (10) n*m, a, 'end', b ! multi
  write (10, iostat=status) ((a(i, j), i=2, n - 1), j=1, m) ! multi
  do j = 1, m ! multi
    write (10) j, a(:, j)
  end do
  write (10) 'tail'
  inquire (10, size=bytes)
  call change(2)
  rewind (10)
  read (10) word
  read (10) count, b ! multi
  call show
  read (10, end=9) b(2:n - 1, :) ! multi
  call show
  do j = 1, m ! multi
    read (10) count, b(:, j)
  end do
  call show
  backspace (10)
  read (10) count
  read (10) word
  print *, status, bytes, count, word
  read (10, iostat=status) b
  print *, status
  ! This cuts the file short.
  rewind (10)
  read (10)
  write (10) a ! multi
  backspace (10)
  read (10, iostat=status) b, count
  print *, status > 0
9 close (10)

  call change(3)
  open (11, file='stream', access='stream')
  write (11) 'abc', a ! multi
  write (11) 'tail'
  write (11, pos=2) b ! multi
  inquire (11, pos=bytes)
  read (11, pos=4) b ! multi
  read (11) word
  print *, bytes, word
  close (11)

  call change(4)
  open (12, file='direct', access='direct', recl=8*n*m + 8)
  write (12, rec=2) a ! multi
  read (12, rec=2) b ! multi
  inquire (12, nextrec=count)
  print *, count
  call show

  call change(5)
  open (13, file='swapped', form='unformatted', convert='swap')
  write (13) a
  call change(6)
  open (14, status='scratch', form='unformatted')
  write (14) 'head'
  write (14) a
  rewind (14)
  read (14) word
  read (14) b
  call show

contains

  subroutine change(step)
    integer :: step, i, j
    do j = 1, m
      do i = 1, n
        a(i, j) = i*step + j
        b(i, j) = i - j*step
      end do
    end do
  end subroutine

  subroutine show
    integer :: i, j
    real(8) :: total
    total = 0
    do j = 1, m
      do i = 1, n
        total = total + b(i, j)*(mod(i, 7) + mod(j, 5))
      end do
    end do
    print *, total
  end subroutine
end program
