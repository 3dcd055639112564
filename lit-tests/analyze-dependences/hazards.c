// What keeps a loop serial, whatever its subscripts are. Each reason names its line and a remedy.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double a[100];

// CHECK-LABEL: loop in uncounted is serial
// CHECK-NEXT:  [uncounted-loop]
// CHECK-NEXT:  remedy: write it as a counted loop
void uncounted(int n) {
    for (int i = 0; i < n; i++)
        if (a[i] > 0) n--;
}

// CHECK-LABEL: loop in search is serial
// CHECK-NEXT:  :[[@LINE+3]]) [early-exit]
int search(void) {
    for (int i = 0; i < 100; i++)
        if (a[i] > 0) return i;
    return -1;
}

// A jump that stays inside one iteration is no obstacle.
// CHECK-LABEL: loop in skips is parallel{{$}}
void skips(void) {
    for (int i = 0; i < 100; i++) {
        if (a[i] > 0) continue;
        a[i] = 0;
    }
}

// CHECK-LABEL: loop in prints is serial
// CHECK-NEXT:  [input-output]
void prints(void) {
    for (int i = 0; i < 100; i++) printf("%g\n", a[i]);
}

// CHECK-LABEL: loop in draws is serial
// CHECK-NEXT:  `rand` keeps state {{.*}} [hidden-state]
void draws(void) {
    for (int i = 0; i < 100; i++) a[i] = rand();
}

// CHECK-LABEL: loop in ends is serial
// CHECK-NEXT:  [ends-program]
void ends(void) {
    for (int i = 0; i < 100; i++)
        if (a[i] < 0) exit(1);
}

double elsewhere(int);

// CHECK-LABEL: loop in unknown is serial
// CHECK-NEXT:  `elsewhere` has no source{{.*}} [unknown-call]
void unknown(void) {
    for (int i = 0; i < 100; i++) a[i] = elsewhere(i);
}

volatile int port;

// CHECK-LABEL: loop in polls is serial
// CHECK-NEXT:  `port` is volatile{{.*}} [volatile]
void polls(void) {
    for (int i = 0; i < 100; i++) a[i] = port;
}

// CHECK-LABEL: loop in hidden_jump is serial
// CHECK:       [unmodelled]
void hidden_jump(void) {
    for (int i = 0; i < 100; i++) a[i] = ({ if (a[i] < 0) return; 1.0; });
}

// CHECK-LABEL: loop in appends is serial
// CHECK-NEXT:  which part of `text` {{.*}} [unknown-subscript]
void appends(char *text) {
    for (int i = 0; i < 100; i++) strcat(text, "x");
}

// CHECK-LABEL: loop in checks_errno is serial
// CHECK-NEXT:  [reads-errno]
int checks_errno(void) {
    for (int i = 0; i < 100; i++) a[i] = log(a[i]);
    return errno;
}
