! By default a graph is made only of long statements that need no order, and that loops cannot divide.
! RUN: pcc %s --pass-pipeline=analyze-dependences,build-task-graph --emit=mlir | FileCheck %s
! RUN: pcc %s --pass-pipeline='analyze-dependences,build-task-graph{memory=shared}' --emit=mlir \
! RUN:   | FileCheck %s --check-prefix=SHARED

! CHECK: task.refusal {{.*}}code = "pinned-task", message = "it cannot run beside other statements: it does input or output among other work"

! CHECK-LABEL: loop.proc @recurrences_
! CHECK:       task.graph
! CHECK-NEXT:  task.macro {{.*}}kind = "doacross", number = 1
! CHECK:       task.macro
! CHECK-NOT:   edges
! CHECK-SAME:  kind = "doacross", number = 2
! CHECK-NOT:   task.
! SHARED:      task.macro {{.*}}number = 1, on_threads{{.*}} private [@recurrences.i]
subroutine recurrences(n, x, y)
  do i = 1, n
    x = cos(x)
  end do
  do i = 1, n
    y = sin(y)
  end do
  x = x + y
end subroutine

! CHECK-LABEL: loop.proc @chain_
! CHECK-NOT:   task.
subroutine chain(n, x, y)
  do i = 1, n
    x = cos(x)
  end do
  do i = 1, n
    y = sin(y + x)
  end do
end subroutine

! CHECK-LABEL: loop.proc @divisible_
! CHECK-NOT:   task.
subroutine divisible(n, a, b)
  real :: a(n), b(n)
  do i = 1, n
    a(i) = cos(a(i))
  end do
  do i = 1, n
    b(i) = sin(b(i))
  end do
end subroutine

subroutine noisy(n, x)
  do i = 1, n
    x = cos(x)
  end do
  print *, x
end subroutine

program main
  real :: a(1000), b(1000)
  read *, n, x, y, a, b
  call recurrences(n, x, y)
  call chain(n, x, y)
  call noisy(n, x)
  call divisible(n, a, b)
  read *
  print *, x, y, a, b
end program
