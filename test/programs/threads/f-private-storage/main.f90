! Scratch of every kind, of which each thread needs its own.
module state
  implicit none
  real(8), allocatable :: heap(:)
  real(8) :: out(20) = 0
contains
  real(8) function total(n)
    integer :: n
    total = sum(heap(1:n))
  end function
end module

subroutine fill(i)
  integer :: i, j
  real(8) :: work(8), factor
  common /scratch/ work, factor
  do j = 1, 8
    work(j) = factor*i + j
  end do
end subroutine

subroutine dummies(n, m, w, shaped, sums)
  use state
  integer :: n, m, i, j
  real(8) :: w(*), shaped(2, 0:*), sums(1), automatic(m), large(3000000)
  large(1) = 0
  do i = 1, n  ! expect: parallel
    do j = 1, m
      w(j) = i*j
      automatic(j) = j - i
      shaped(1, j - 1) = j
      shaped(2, j - 1) = i
    end do
    do j = 1, m
      out(i) = out(i) + w(m + 1 - j)*automatic(j) + shaped(1, j - 1)*shaped(2, m - j)
      sums(j) = sums(j) + i
    end do
  end do
  do i = 1, 4  ! expect: parallel
    do j = 1, 3000000
      large(j) = i + mod(j, 5)
    end do
    out(i) = out(i) + large(3000000 - i)
  end do
end subroutine

program main
  use state
  implicit none
  real(8) :: work(8), factor, w(12), shaped(2, 12), sums(12), t, kept(2000000)
  real(8), save :: already(2000000)
  common /scratch/ work, factor
  integer :: i, j
  namelist /shown/ t

  !$ print *, 'never'
  !$omp parallel
  print *, 'once'
  !$omp end parallel
  factor = 3
  do i = 1, 20  ! expect: parallel
    call fill(i)
    t = work(2)
    out(i) = t + work(8)
  end do
  print *, sum(out), work(3)
  write (*, nml=shown)

  allocate (heap(6))
  do i = 1, 20  ! expect: parallel
    do j = 1, 6
      heap(j) = i*j
    end do
    out(i) = out(i) + total(6)
  end do
  print *, sum(out)

  w = -1
  shaped = -1
  sums = 1
  call dummies(20, 9, w, shaped, sums)
  print *, sum(out), sum(w), sum(shaped), sum(sums)

  kept = 1
  already = 2
  associate (part => out(3:12), scalar => factor)
    do i = 1, 10  ! expect: parallel
      scalar = part(i) + kept(i)
      part(i) = scalar*already(i)
    end do
  end associate
  do concurrent(i=1:20)
    out(i) = out(i) + i
  end do
  print *, sum(out), factor
end program
