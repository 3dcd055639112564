// Malformed IR is an error with a place and a cause.
// RUN: split-file --leading-lines %s %t
// DEFINE: %{case} =
// DEFINE: %{check} = not pcc %t/%{case}.mlir --pass-pipeline='builtin.module()' 2>&1 | FileCheck %t/%{case}.mlir

//--- unknown-operator.mlir
// REDEFINE: %{case} = unknown-operator
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  loop.eval {
    %0 = loop.int 1 : i32
    // CHECK-DAG: satisfy constraint: one of add, sub
    // CHECK-DAG: .mlir:[[@LINE+1]]:
    %1 = loop.binary plus %0, %0 : i32
    loop.yield %1 : i32
  }
}

//--- place-as-value.mlir
// REDEFINE: %{case} = place-as-value
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  loop.eval {
    %x = loop.ref @x
    // CHECK-DAG: 'loop.paren' op operand #0 must be a value
    // CHECK-DAG: .mlir:[[@LINE+1]]:
    %1 = loop.paren %x : (!loop.place) -> i32
    loop.yield %1 : i32
  }
}

//--- value-across-statements.mlir
// REDEFINE: %{case} = value-across-statements
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  %0 = loop.int 1 : i32
  loop.eval {
    // CHECK-DAG: using value defined outside the region
    // CHECK-DAG: .mlir:[[@LINE+1]]:
    loop.yield %0 : i32
  }
}

//--- wrong-parent.mlir
// REDEFINE: %{case} = wrong-parent
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  // CHECK-DAG: 'dist.family' op expects parent op to be one of 'dist.partition, dist.need
  // CHECK-DAG: .mlir:[[@LINE+1]]:
  dist.family 0
}

//--- second-procedure.mlir
// REDEFINE: %{case} = second-procedure
// RUN: %{check}
loop.proc @f {}
// CHECK-DAG: redefinition of symbol named 'f'
// CHECK-DAG: .mlir:[[@LINE+1]]:
loop.proc @f {}

//--- second-variable.mlir
// REDEFINE: %{case} = second-variable
// RUN: %{check}
loop.var @x : i32
// CHECK-DAG: 'loop.var' op redefines @x
// CHECK-DAG: .mlir:[[@LINE+1]]:
loop.var @x : f64

//--- undeclared-variable.mlir
// REDEFINE: %{case} = undeclared-variable
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  loop.eval {
    // CHECK-DAG: 'loop.ref' op attribute 'var': @y is not declared
    // CHECK-DAG: .mlir:[[@LINE+1]]:
    %y = loop.ref @y
    %0 = loop.load %y : i32
    loop.yield %0 : i32
  }
}

//--- undeclared-template.mlir
// REDEFINE: %{case} = undeclared-template
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  // CHECK-DAG: 'dist.partition' op attribute 'on': @t is not declared
  // CHECK-DAG: .mlir:[[@LINE+1]]:
  dist.partition owner on [@t, 0] do {}
}

//--- foreign-type.mlir
// REDEFINE: %{case} = foreign-type
// RUN: %{check}
// CHECK-DAG: tensor<2xf32> is not a type of the loop dialect
// CHECK-DAG: .mlir:[[@LINE+1]]:
loop.var @x : tensor<2xf32>

//--- indexed-scalar.mlir
// REDEFINE: %{case} = indexed-scalar
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  loop.eval {
    %x = loop.ref @x
    %0 = loop.int 1 : i32
    // CHECK-DAG: 'loop.index' op must be applied to an array of rank 1
    // CHECK-DAG: .mlir:[[@LINE+1]]:
    %1 = loop.index %x[%0 : i32] : i32
    %2 = loop.load %1 : i32
    loop.yield %2 : i32
  }
}

//--- dereferenced-integer.mlir
// REDEFINE: %{case} = dereferenced-integer
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  loop.eval {
    %0 = loop.int 1 : i32
    // CHECK-DAG: 'loop.deref' op must be applied to a pointer
    // CHECK-DAG: .mlir:[[@LINE+1]]:
    %1 = loop.deref %0 : i32 -> i32
    %2 = loop.load %1 : i32
    loop.yield %2 : i32
  }
}

//--- unused-call.mlir
// REDEFINE: %{case} = unused-call
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  // CHECK-DAG: 'loop.call' op has a result that is never used
  // CHECK-DAG: .mlir:[[@LINE+1]]:
  %0 = loop.call @g() : () -> none
}

//--- missing-value.mlir
// REDEFINE: %{case} = missing-value
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  // CHECK-DAG: 'loop.for' op lacks a value
  // CHECK-DAG: .mlir:[[@LINE+1]]:
  loop.for @x lt range {
    %0 = loop.int 1 : i32
    loop.yield %0, %0 : i32, i32
  } do {}
}

//--- extra-value.mlir
// REDEFINE: %{case} = extra-value
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  loop.eval {
    // CHECK-DAG: 'loop.int' op is one too many in a region of 'loop.eval'
    // CHECK-DAG: .mlir:[[@LINE+1]]:
    %0 = loop.int 1 : i32
    loop.yield %0, %0 : i32, i32
  }
}

//--- statement-in-module.mlir
// REDEFINE: %{case} = statement-in-module
// RUN: %{check}
// CHECK-DAG: 'loop.break' op stands where a procedure is expected
// CHECK-DAG: .mlir:[[@LINE+1]]:
loop.break

//--- misspelt-attribute.mlir
// REDEFINE: %{case} = misspelt-attribute
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  // CHECK-DAG: 'loop.break' op has no use for attribute 'orign'
  // CHECK-DAG: .mlir:[[@LINE+1]]:
  loop.break {orign = 1}
}

//--- misspelt-fact.mlir
// REDEFINE: %{case} = misspelt-fact
// RUN: %{check}
loop.var @x : i32
loop.proc @f {
  // CHECK-DAG: attribute 'facts': unknown field `implyed`
  // CHECK-DAG: .mlir:[[@LINE+1]]:
  loop.while facts {implyed} do {}
}

//--- span-outside-file.mlir
// REDEFINE: %{case} = span-outside-file
// RUN: %{check}
loop.file @a.c "a.c" bytes ";"
loop.proc @f {
  // CHECK-DAG: attribute 'origin': 0..9 is not within the 1 bytes of @a.c
  // CHECK-DAG: .mlir:[[@LINE+1]]:
  loop.inert ";" {at = loc("a.c":1:1), origin = array<i64: 0, 9, 0, 0>}
}

//--- bad-hex.mlir
// REDEFINE: %{case} = bad-hex
// RUN: %{check}
// CHECK-DAG: expected pairs of hexadecimal digits
// CHECK-DAG: .mlir:[[@LINE+1]]:
loop.file @a.c "a.c" bytes hex "3"

//--- newer-version.mlir
// REDEFINE: %{case} = newer-version
// RUN: %{check}
// CHECK-DAG: this IR has format version 99, but this pcc reads up to 1; use a newer pcc
// CHECK-DAG: .mlir:[[@LINE+1]]:
module attributes {loop.version = 99} {}

//--- newer-syntax.mlir
// REDEFINE: %{case} = newer-syntax
// RUN: %{check}
module attributes {loop.version = 99} {
  // CHECK-DAG: this IR has format version 99
  // CHECK-DAG: .mlir:[[@LINE+1]]:
  loop.yet_to_come
}
