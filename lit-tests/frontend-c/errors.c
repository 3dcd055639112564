// RUN: split-file --leading-lines %s %t
// RUN: not pcc --target=serial --emit=mlir %t/undeclared.c 2>&1 | FileCheck %s --check-prefix=UNDECLARED
// RUN: not pcc --target=serial --emit=mlir %t/missing.c 2>&1 | FileCheck %s --check-prefix=MISSING

// RUN: awk 'BEGIN { printf "int f(int x) { return x"; for (i = 0; i < 20000; i++) print "+ x"; print "; }" }' > %t/long.c
// RUN: not pcc --target=serial --emit=mlir %t/long.c 2>&1 | FileCheck %s --check-prefix=LONG
// LONG: error: statements and operators are nested more than 10000 deep

//--- undeclared.c
// UNDECLARED:      error: use of undeclared identifier 'y'
// UNDECLARED-NEXT: undeclared.c:[[#@LINE + 1]]:25
int main(void) { return y; }

//--- missing.c
// MISSING:      error: 'absent.h' file not found
// MISSING-NEXT: missing.c:[[#@LINE + 1]]:10
#include "absent.h"
