! RUN: pcc %s --target=serial --emit=mlir | FileCheck %s
! DISTRIBUTE and ALIGN, in any order and either form, come down to a layout for each array.
module fields
  real :: unused(10, 10)
  !hpf$ template, distribute(block, cyclic(4)) :: plane(100, 100)
  !hpf$ align with plane :: unused
end module

program mapped
  use fields
  real :: a(100, 100), turned(100, 100), edge(100), stack(3, 100)
  real, allocatable :: v(:)
  !hpf$ align turned(i, j) with a(j, i + 1)
  !hpf$ align a(:, :) with plane(:, :)
  !hpf$ align edge(j) with plane(*, j)
  !hpf$ processors line(number_of_processors())
  !hpf$ distribute (cyclic) onto line :: v
  !hpf$ align stack(*, :) with v(:)
  !hpf$ independent
  forall (i = 1:100) edge(i) = i
end

! CHECK: layouts = [
! CHECK-SAME: {array = "fields.unused", dims = ["block", {cyclic = 4}]}
! CHECK-SAME: {array = "mapped.turned", dims = [{cyclic = 4}, "block"], offsets = [1, 0]}
! CHECK-SAME: {array = "mapped.a", dims = ["block", {cyclic = 4}]}
! CHECK-SAME: {array = "mapped.edge", dims = [{cyclic = 4}]}
! CHECK-SAME: {array = "mapped.v", dims = [{cyclic = 1}]}
! CHECK-SAME: {array = "mapped.stack", dims = ["whole", {cyclic = 1}]}
