// What makes rank 0 run the whole program alone, or pcc refuse it.
// DEFINE: %{mpi} = pcc %s --pass-pipeline=analyze-dependences,unify-distribution,partition-loops,insert-communication --emit=mlir
// DEFINE: %{check} = FileCheck %s --implicit-check-not=dist.partition --check-prefix

// RUN: %{mpi} -DN=100000 -DRESULT='elsewhere()' 2>&1 | %{check}=UNKNOWN
// UNKNOWN: warning: the program is not parallelized: `elsewhere` has no source
// UNKNOWN: mpi.init {{.*}}code = "unknown-call"

// RUN: %{mpi} -DN=100000 -DRESULT='(long)a / 64' | %{check}=ADDRESS
// ADDRESS: mpi.init {{.*}}code = "address-as-number"

// RUN: %{mpi} -DN=10 -DRESULT=0 | %{check}=IDLE
// IDLE: mpi.init {{.*}}code = "nothing-to-divide"

// RUN: not %{mpi} -DN=100000 -DRESULT='MPI_Finalize()' 2>&1 | %{check}=PARALLEL
// PARALLEL: error: the program already calls `MPI_Finalize`; give pcc the serial version

// RUN: echo '#include <mpi.h>' > %t.c
// RUN: not pcc %t.c --emit=mlir 2>&1 | FileCheck %s --check-prefix=HEADER
// HEADER: error: the program already uses MPI; give pcc the serial version

// RUN: %{mpi} -DN=100000 -DRESULT='fork()' 2>&1 | %{check}=FORK
// FORK: warning: the program is not parallelized: `fork` runs code at times that pcc cannot follow

int elsewhere(void), MPI_Finalize(void), fork(void);
double a[N];

int main(void) {
    for (int i = 0; i < N; i++) a[i] = i;
    return RESULT;
}
