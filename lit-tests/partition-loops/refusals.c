// A placement is checked before it is carried out: it may be edited, or made under other options.
// RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution --emit=mlir -o %t.mlir

// RUN: pcc %t.mlir --pass-pipeline='partition-loops{fp-model=strict}' %report | FileCheck %s --check-prefix=STRICT
// STRICT:      loop in total is parallel{{$}}
// STRICT-NEXT: would change the rounding of `sum`{{.*}} [strict-reduction]
// STRICT:      loop in count is parallel, partitioned

// RUN: sed 's/"pipelined"/"concurrent"/' %t.mlir | pcc - --pass-pipeline=partition-loops | FileCheck %s --check-prefix=EDITED
// EDITED-LABEL: loop.proc @sweep
// EDITED-NOT:   dist.partition
// EDITED:       undivided = {{.*}} code = "carried-dependence"

// A second run finds nothing left to do.
// RUN: pcc %t.mlir --pass-pipeline=partition-loops -o %t.once.mlir
// RUN: pcc %t.once.mlir --pass-pipeline=partition-loops | diff - %t.once.mlir

double a[1000][1000];

double total(const double *x, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += x[i];
    return sum;
}

int count(const double *x, int n) {
    int positive = 0;
    for (int i = 0; i < n; i++) positive += x[i] > 0;
    return positive;
}

void sweep(void) {
    for (int i = 1; i < 1000; i++)
        for (int j = 1; j < 1000; j++) a[i][j] = a[i - 1][j] + a[i][j - 1];
}
