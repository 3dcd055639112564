// RUN: pcc %s --pass-pipeline=analyze-dependences,share-loops,grow-regions --emit=source | %code | FileCheck %s

double u[90000], v[90000], other;

// CHECK-LABEL: void relax(
// CHECK-NOT:   parallel
// CHECK:       #pragma omp for
static void relax(double by) {
    for (int i = 1; i < 89999; i++) v[i] = by * (u[i - 1] + u[i + 1]);
}

// The team grows over an assignment, leaves the time loop and the callee, and takes in the loop before.
// CHECK-LABEL: void steps(
// CHECK:       #pragma omp parallel default(none)
// CHECK:         #pragma omp master
// CHECK:           other = 1;
// CHECK:         #pragma omp for
// CHECK:         for (int t = 0;
// CHECK-NEXT:      relax(0.5);
// CHECK-NEXT:      #pragma omp master
// CHECK:             v[0] = t;
// CHECK-NEXT:        v[89999] = t;
// CHECK:           #pragma omp barrier
// CHECK-NEXT:      #pragma omp for schedule(static){{$}}
// CHECK-NOT:   parallel
void steps(void) {
    other = 1;
    for (int i = 0; i < 90000; i++) u[i] = i;
    for (int t = 0; t < 100; t++) {
        relax(0.5);
        v[0] = t;
        v[89999] = t;
        for (int i = 0; i < 90000; i++) u[i] = v[i] + t;
    }
}

// No jump may leave a team.
// CHECK-LABEL: void leaves(
// CHECK:       for (int t = 0;
// CHECK-NEXT:    #pragma omp parallel for
void leaves(void) {
    for (int t = 0; t < 100; t++) {
        for (int i = 0; i < 90000; i++) u[i] /= 2;
        if (u[5] < 1) break;
    }
}

// The second loop's size is not known until the first is over.
// CHECK-LABEL: void resized(
// CHECK-COUNT-2: #pragma omp parallel for
void resized(int n) {
    for (int i = 0; i < n; i++) u[i] = 1;
    n = u[3];
    for (int i = 0; i < n; i++) v[i] = 1;
}

// The time loop's index is private, and the loop after it must leave its own in the same variable.
// CHECK-LABEL: int reused(
// CHECK:       #pragma omp parallel {{.*}}private(k)
// CHECK:       #pragma omp parallel for {{.*}}lastprivate(k)
int reused(void) {
    int k;
    for (k = 0; k < 9; k++)
        for (int i = 0; i < 90000; i++) u[i] = u[i] * u[i];
    for (k = 0; k < 90000; k++) v[k] = u[k];
    return k;
}
