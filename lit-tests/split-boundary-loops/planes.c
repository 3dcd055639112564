// Only nests that run on an owner are split.
// RUN: pcc %s --pass-pipeline=analyze-dependences,unify-distribution,split-boundary-loops --emit=source \
// RUN:   | grep -v // | FileCheck %s

double u[902][5000], v[902][5000];

void step(void) {
    // CHECK:      u[i][j] += 1;
    // CHECK-NEXT: v[i][j] += 2;
    for (int i = 1; i <= 900; i++)
        for (int j = 0; j < 5000; j++) {
            u[i][j] += 1;
            v[i][j] += 2;
        }

    // CHECK:      for (int j = 0;
    // CHECK-NEXT:   u[0][j] = u[900][j];
    // CHECK:      for (int j = 0;
    // CHECK-NEXT:   u[901][j] = u[1][j];
    for (int j = 0; j < 5000; j++) {
        u[0][j] = u[900][j];
        u[901][j] = u[1][j];
    }
}
