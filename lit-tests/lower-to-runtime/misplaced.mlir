// RUN: not pcc %s --pass-pipeline=lower-to-runtime 2>&1 | FileCheck %s
// CHECK: error: {{.*}}mpi.allreduce{{.*}}dist.partition

loop.var @sum : f64 storage "static"

loop.proc @main flags {main} {
  mpi.allreduce sum {
    %sum = loop.ref @sum
    loop.yield %sum : !loop.place
  }
}
