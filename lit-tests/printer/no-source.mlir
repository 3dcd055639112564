// IR that holds no source file has nothing to be printed into.
// RUN: not pcc %s --target=serial --emit=source 2>&1 | FileCheck %s

// CHECK: cannot print source: the IR does not hold the file that it was read from
loop.proc @f {}
