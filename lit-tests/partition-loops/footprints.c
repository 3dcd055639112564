// A partition lists the sections that one iteration reads and writes.
// RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution --emit=mlir \
// RUN:   | pcc - --pass-pipeline=partition-loops | FileCheck %s

double a[100000], b[100000], constant[100000];

// No partition writes `constant`, so every rank always has it.
// CHECK-LABEL: loop.proc @stencil
// CHECK:       dist.partition concurrent on
// CHECK:         dist.access "b"
// CHECK:           dist.section overwrite
// CHECK:         dist.access "a"
// CHECK:           %[[AXIS:.+]] = dist.range plain {{.*}} from 1 * i + %{{.+}} to 1 * i +
// CHECK:           dist.section read[%[[AXIS]]]
// CHECK-NOT:     dist.access
// CHECK:         loop.for {{.*}}partitioned
void stencil(int n) {
    for (int i = 1; i < n - 1; i++) b[i] = a[i - 1] + a[i + 1] + constant[i];
}

// Elements that are skipped keep their values, so the writer needs them first.
// CHECK-LABEL: loop.proc @sometimes
// CHECK:       dist.access "a"
// CHECK-NOT:     dist.section overwrite
// CHECK:         dist.section write
void sometimes(int n) {
    for (int i = 0; i < n; i++)
        if (constant[i] > 0) a[i] = 0;
}

// CHECK-LABEL: loop.proc @periodic
// CHECK:       dist.access "a"
// CHECK:         dist.range wrap
void periodic(int n) {
    for (int i = 0; i < n; i++) b[i] = a[(i + 1) % n];
}

// CHECK-LABEL: loop.proc @row_table
// CHECK:       dist.access "rows" {{.*}}unproved
// CHECK:         dist.follow
void row_table(double **rows, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) rows[i][j] = j;
}

// The loop counts up only if its step is positive.
// CHECK-LABEL: loop.proc @strided
// CHECK:       dist.require
void strided(int n, int step) {
    for (int i = 0; i < n; i += step) a[i] = i;
}
