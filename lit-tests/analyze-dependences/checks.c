// A check that ends the program is no obstacle if the sizes tell whether it fails.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s
// RUN: pcc %s -std=c99 --pass-pipeline=analyze-dependences %report | FileCheck %s
// RUN: pcc %s --target=openmp --parallelize=always --emit=source | FileCheck %s --check-prefix=TEST

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

double a[1000], b[1000];
int k[1000];

static void die(const char *cause) {
    fprintf(stderr, "%s\n", cause);
    exit(2);
}

static double get(int i, int size) {
    assert(i >= 0 && i < size);
    return b[i];
}

// CHECK-LABEL: loop in asserts is parallel if
// CHECK-NEXT:  test: no iteration fails a check
// TEST-LABEL:  {{^}}void asserts
// TEST:        if((long)n - (long)size - 1 < 0
void asserts(int n, int size) {
    for (int i = 1; i < n; i++) a[i] = get(i, size) + get(i - 1, size);
}

// CHECK-LABEL: loop in never_fails is parallel{{$}}
void never_fails(int n) {
    for (int i = 0; i < n; i++) a[i] = i != 0 ? 1 : get(i, n);
}

// CHECK-LABEL: loop in guarded_call is parallel{{$}}
void guarded_call(int n) {
    for (int i = 0; i < n; i++)
        if (i != 0) a[i] = get(i - 1, n);
}

// CHECK-LABEL: loop in last_arm is parallel if
// TEST-LABEL:  {{^}}void last_arm
// TEST:        if({{.*}}mode
void last_arm(int n, int mode) {
    for (int i = 0; i < n; i++)
        if (mode == 1) a[i] = 1;
        else if (mode == 2) a[i] = 2;
        else die("bad mode");
}

// A negative index is caught as a large one.
// CHECK-LABEL: loop in wraps is parallel if
// TEST-LABEL:  {{^}}void wraps
// TEST:        if(size < 1073741824UL {{.*}}-(long)first - 1 < 0
void wraps(int first, size_t size) {
    for (int i = first; i < 500; i++) {
        if ((size_t)i >= size) die("out of range");
        a[i] = 0;
    }
}

// CHECK-LABEL: loop in of_data is serial
// CHECK-NEXT:  [ends-program]
void of_data(int n, int size) {
    for (int i = 0; i < n; i++) a[i] = get(k[i], size);
}

// CHECK-LABEL: loop in always_fails is serial
// CHECK-NEXT:  [ends-program]
void always_fails(int n) {
    for (int i = 0; i < n; i++) a[i] = get(i + 1, n);
}

static double deep(int i) {
    assert(i < 500);
    return i > 0 ? deep(i / 2) : 0;
}

// CHECK-LABEL: loop in recursive is serial
// CHECK-NEXT:  [ends-program]
void recursive(int n) {
    for (int i = 0; i < n; i++) a[i] = deep(i);
}

// The loop is part of what a failed check runs, and is judged as it is.
// CHECK-LABEL: loop in before_exit is serial
void before_exit(int n) {
    if (n > 5) {
        for (int i = 0; i < n; i++) a[i] = rand();
        exit(1);
    }
}

int main(int count, char **words) {
    asserts(count, 100), never_fails(count), guarded_call(count), last_arm(count, atoi(words[0]));
    wraps(count, count), of_data(count, count), always_fails(count), recursive(count), before_exit(count);
    return a[1];
}
