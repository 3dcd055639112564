! Elimination with pivoting on a matrix that is stored by columns, so that swapping rows crosses all ranks.
program eliminate
  implicit none
  real(8), allocatable :: a(:,:)
  real(8) :: best, t, s
  integer :: n, i, j, k, p
  character(16) :: word
  n = 150
  if (command_argument_count() > 0) then
    call get_command_argument(1, word)
    read (word, *) n
  end if
  allocate (a(n,n))
  do j = 1, n
    do i = 1, n
      a(i,j) = mod(i*37 + j*101 + mod(i*j, 89) + ieor(i, j)*7, 211) - 105.5d0
    end do
  end do
  do k = 1, n - 1
    p = k
    best = 0
    do i = k, n
      if (abs(a(i,k)) > best) then
        best = abs(a(i,k))
        p = i
      end if
    end do
    do j = 1, n
      t = a(k,j)
      a(k,j) = a(p,j)
      a(p,j) = t
    end do
    do i = k + 1, n
      a(i,k) = a(i,k)/a(k,k)
    end do
    do j = k + 1, n
      do i = k + 1, n
        a(i,j) = a(i,j) - a(i,k)*a(k,j)
      end do
    end do
  end do
  s = 0
  do i = 1, n
    s = s + log(abs(a(i,i)))
  end do
  print '(es18.10)', s
end program
