// The statements after a jump know that its condition has failed.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

double a[1000];

// CHECK-LABEL: loop in one_colour is parallel{{$}}
void one_colour(int colour) {
    for (int i = 1; i < 999; i++) {
        if (i % 2 != colour) continue;
        a[i] = a[i - 1] + a[i + 1];
    }
}

// CHECK-LABEL: loop in lower_half is parallel{{$}}
void lower_half(void) {
    for (int i = 0; i < 1000; i++) {
        if (i >= 500) goto next;
        a[i] = a[i + 500];
    next:;
    }
}

// CHECK-LABEL: loop in after_the_label is serial
void after_the_label(void) {
    for (int i = 0; i < 900; i++) {
        if (i >= 100) goto next;
    next:
        a[i] = a[i + 100];
    }
}

// CHECK-LABEL: loop in not_always_taken is serial
void not_always_taken(int skips) {
    for (int i = 0; i < 900; i++) {
        if (i >= 100) {
            if (skips) continue;
        }
        a[i] = a[i + 100];
    }
}

// CHECK-LABEL: loop in around_the_guard is serial
void around_the_guard(int jumps) {
    for (int i = 0; i < 900; i++) {
        if (jumps) goto inside;
        if (i >= 100) continue;
        {
        inside:
            a[i] = a[i + 100];
        }
    }
}

// CHECK-LABEL: loop in into_the_branch is serial
void into_the_branch(int jumps) {
    for (int i = 0; i < 900; i++) {
        if (jumps) goto inside;
        if (i < 100) {
        inside:
            a[i] = a[i + 100];
        }
    }
}
