// A user's table says what a procedure without source does.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: echo 'shade (write, read, _) bytes=3' > pure.txt
// RUN: echo 'shade (write, read, _) bytes=3 state' > state.txt
// RUN: echo 'shade (write, read, _) world' > world.txt

// RUN: pcc %s %report | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: `shade` has no source{{.*}} [unknown-call]
// UNKNOWN: one rank runs all

// RUN: pcc %s --effects=pure.txt %report | FileCheck %s --check-prefix=PURE
// PURE: loop in main is parallel, partitioned

// The later table prevails.
// RUN: pcc %s --effects pure.txt --effects state.txt %report | FileCheck %s --check-prefix=STATE
// STATE: `shade` keeps state{{.*}} [hidden-state]

// The runtime intercepts only the functions that it knows.
// RUN: pcc %s --effects=world.txt %report 2>&1 | FileCheck %s --check-prefix=WORLD
// WORLD: not parallelized: `shade` must run once{{.*}} [world-call]

// Saved IR and objects carry their tables, and a later step can add its own.
// RUN: cp pure.txt gone.txt
// RUN: pcc %s --effects=gone.txt --target=serial --emit=mlir -o saved.mlir
// RUN: pcc %s --effects=gone.txt -c -o described.o
// RUN: pcc %s -c -o plain.o
// RUN: rm gone.txt
// RUN: pcc saved.mlir %report | FileCheck %s --check-prefix=PURE
// RUN: pcc described.o %report | FileCheck %s --check-prefix=PURE
// RUN: pcc plain.o --effects=pure.txt %report | FileCheck %s --check-prefix=PURE
// RUN: pcc described.o --effects=state.txt %report | FileCheck %s --check-prefix=STATE

void shade(double *to, const double *from, unsigned long bytes);
double image[1000][1000], scene[1000][1000];

int main(void) {
    for (int i = 0; i < 1000; i++) shade(image[i], scene[i], sizeof image[i]);
    return image[3][4] > 0;
}
