! Tasks with divisible loops get groups of ranks, and so does a task with tasks of its own.
! RUN: pcc %s --annotate=scheduled | FileCheck %s
! RUN: pcc %s --emit=mlir -o /dev/null --task-graph=- | FileCheck %s --check-prefix=DOT
! The pipeline can be cut where the graphs are made.
! RUN: pcc %s --pass-pipeline=analyze-dependences,build-task-graph --emit=mlir \
! RUN:   | pcc - --pass-pipeline=time-tasks,merge-tasks,schedule-tasks | FileCheck %s --check-prefix=IR

! DOT:      digraph tasks {
! DOT:      label="pair";
! DOT:      t[[#]] [label="[[#]]: LOOP DOACROSS\nline 30, {{.*}}ms estimated\nrank 0"];
! DOT:      t[[#]] [label="[[#]]: FUNC pair\nline 43, {{.*}}ms estimated\nranks [[#]] to [[#]]"];

! IR:       task.graph schedule {ranks = 8, time = 15300000, time_in_step = 30600000}
! IR:       task.graph schedule
! IR:       task.macro {callee = "half", divisible = 64,
! IR:       task.macro {callee = "pair", divisible = 100, kind = "func", most_ranks = 2,

subroutine half(n, a, x)
  real :: a(n)
  do i = 1, n
    x = cos(x)
  end do
  do i = 1, n
    a(i) = cos(a(i) + x)
  end do
end subroutine

subroutine pair(n, y, z)
  ! Two recurrences.
  do i = 1, n
    y = sin(y)
  end do
  do i = 1, n
    z = sin(z)
  end do
end subroutine

program main
  real :: a(1000000)
  read *, n, x, y, z, a
  call half(n, a, x)
  ! CHECK: {{^ *}}!$acpt INFO (operations=[[#]] first_rank=[[#]] ranks=2 start=0 apart)
  call pair(n, y, z)
  read *
  print *, x, y, z, a
end program
