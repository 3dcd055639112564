// Pointers in different members of a record are told apart, unless the members may share their bytes.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s
#include <stdlib.h>

typedef struct {
    double *old, *new;
} Pair;

typedef union {
    double *old, *new;
} Either;

static Pair make(int n) {
    Pair pair;
    pair.old = calloc(n, sizeof(double));
    pair.new = calloc(n, sizeof(double));
    return pair;
}

// CHECK: loop in apart is parallel{{$}}
void apart(int n) {
    Pair pair = make(n);
    for (int i = 1; i < n; i++)
        pair.new[i] = pair.old[i - 1];
}

// CHECK: loop in joined is parallel if a run-time test passes
void joined(int n) {
    Pair pair = make(n);
    double **member = &pair.new;
    *member = pair.old;
    for (int i = 1; i < n; i++)
        pair.new[i] = pair.old[i - 1];
}

// CHECK: loop in shared is parallel if a run-time test passes
void shared(int n) {
    Either either;
    either.old = calloc(n, sizeof(double));
    for (int i = 1; i < n; i++)
        either.new[i] = either.old[i - 1];
}
