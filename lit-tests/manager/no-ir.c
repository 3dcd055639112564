// A link in which no object has IR leaves an empty module, and still makes a program.
// RUN: cc -c %s -o %t.o
// RUN: pcc %t.o -o %t 2>&1 | FileCheck %s
// RUN: %t
// CHECK: warning: the program is not parallelized: {{.*}} [foreign-object]

int main(void) { return 0; }
