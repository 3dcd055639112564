! An external procedure with a name of OpenMP's library would answer the calls that pcc makes.
! RUN: pcc --target=openmp %s %report | FileCheck %s
! CHECK: omp_get_num_threads{{.*}}[thread-state]

integer function omp_get_num_threads()
  omp_get_num_threads = 1
end function

program main
  integer :: omp_get_num_threads
  real(8) :: total = 0
  do i = 1, 1000000
    total = total + sqrt(dble(i))
  end do
  print *, total, omp_get_num_threads()
end program
