// A recursive call reaches the automatic variables that it is handed, and those that statics point at.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

static unsigned *kept;

static double draw(unsigned *seed, int depth) {
    *seed = *seed * 1664525u + 1013904223u;
    return depth ? draw(seed, depth - 1) : *seed;
}

static double count(int depth) { return depth ? count(depth - 1) : ++*kept; }

int main(void) {
    double a[100];
    unsigned common = 1, counter = 0;
    kept = &counter;
    // CHECK: :[[@LINE+1]]: loop in main is parallel{{$}}
    for (int i = 0; i < 100; i++) {
        unsigned own = i;
        a[i] = draw(&own, 3);
    }
    // CHECK: :[[@LINE+2]]: loop in main is serial
    // CHECK-NEXT: `common` carries its value
    for (int i = 0; i < 100; i++)
        a[i] += draw(&common, 3);
    // CHECK: :[[@LINE+2]]: loop in main is serial
    // CHECK-NEXT: `counter` carries its value
    for (int i = 0; i < 100; i++)
        a[i] += count(3);
    return a[7] > 0;
}
