// Directives inside functions survive printing, in both modes.

// RUN: split-file %s %t
// RUN: pcc --target=serial %t/main.c -o %t/kept && %t/kept | FileCheck %s
// RUN: pcc --target=serial --print=ir %t/main.c -o %t/printed && %t/printed | FileCheck %s

// CHECK: 11 12 5 2.5

//--- main.c
#include <stdio.h>

#define TYPE int
#define NAME half_int
#include "half.h"
#undef TYPE
#undef NAME
#define TYPE double
#define NAME half_double
#include "half.h"

static int cut_header(void) {
  int i, s = 0;
#ifdef REVERSE
  for (i = 3; i >= 0; i--) {
#else
  for (i = 0; i < 4; i++) {
#endif
    s = 2 * s + i;
  }
  return s;
}

static int redefined(void) {
  int s = 0;
#define STEP 1
#pragma GCC unroll 2
  for (int i = 0; i < 2; i++) {
    s += STEP;
#undef STEP
#define STEP 5
    s += STEP;
  }
  return s;
}

static int included(void) {
  int s = 0;
#include "steps.inc"
  return s;
}

int main(void) { printf("%d %d %d %g\n", cut_header(), redefined(), included() + half_int(5), half_double(5)); }

//--- half.h
static TYPE NAME(TYPE x) { TYPE two[] = {2}; return x / two[0]; }

//--- steps.inc
s++;
s += 2;
