! RUN: pcc %s --target=craft --emit=source | FileCheck %s
! RUN: pcc %s --target=craft --emit=mlir | pcc - --emit=source | FileCheck %s
program forms
  integer, parameter :: n = 400
  real :: a(n, n), b(n, n), c(n, n), x(n * n), y(n * n)
  complex :: z(n * n), w
  real(8) :: wide
  read *, a, b, x, z, m

  ! CHECK: {{^ +}}y(2:m) = sqrt(x(1:m - 1)) + x(3:m + 1)
  do i = 2, m
    y(i) = sqrt(x(i - 1)) + x(i + 1)
  end do
  ! CHECK: {{^ +}}p = p*product(y(1:m:2))
  do i = 1, m, 2
    p = p * y(i)
  end do
  ! CHECK: {{^ +}}low = min(low, minval(int(x(1:m))))
  do i = 1, m
    low = min(low, int(x(i)))
  end do
  ! CHECK:      {{^ +}}[[BEST:[a-z_]+]] = maxval(abs(a))
  ! CHECK-NEXT: {{^ +}}if ([[BEST]] > top) top = [[BEST]]
  do j = 1, n
    do i = 1, n
      if (abs(a(i, j)) > top) top = abs(a(i, j))
    end do
  end do
  ! CHECK: {{^ +}}c = matmul(transpose(a), b)
  do j = 1, n
    do i = 1, n
      c(i, j) = 0
      do k = 1, n
        c(i, j) = c(i, j) + b(k, j) * a(k, i)
      end do
    end do
  end do

  ! DOT_PRODUCT would conjugate, and SUM would add in the narrower kind.
  ! CHECK: {{^ +}}w = w + sum(z(1:m)*z(1:m))
  do i = 1, m
    w = w + z(i) * z(i)
  end do
  ! CHECK: {{^ +!DIR\$}} DOSHARED (i) ON x(i)
  do i = 1, m
    wide = wide + x(i)
  end do
  ! Sections can spell neither a transpose nor an index.
  ! CHECK: {{^ +!DIR\$}} DOSHARED (j) ON a(1, j)
  do j = 1, n
    do i = 1, n
      a(i, j) = c(j, i)
    end do
  end do
  ! CHECK: {{^ +!DIR\$}} DOSHARED (i) ON x(i)
  do i = 1, m
    x(i) = i
  end do
  print *, p, low, top, w, wide, a, x
end
