// A faulty table is refused at once, with its line.
// RUN: rm -rf %t && mkdir %t && cd %t

// RUN: printf '# mine\nsolve (read, wirte)\n' > use.txt
// RUN: not pcc %s --effects=use.txt -c 2>&1 | FileCheck %s --check-prefix=USE
// USE:      error: `wirte` is not a use of an argument
// USE-NEXT: use.txt:2:1

// RUN: echo 'solve (read) bytes=0' > property.txt
// RUN: not pcc %s --effects=property.txt 2>&1 | FileCheck %s --check-prefix=PROPERTY
// PROPERTY: error: `bytes=0` is not a property of a procedure

// RUN: echo 'solve read' > parentheses.txt
// RUN: not pcc %s --effects=parentheses.txt 2>&1 | FileCheck %s --check-prefix=PARENTHESES
// PARENTHESES: error: expected the arguments' uses in parentheses

// RUN: echo '(read)' > name.txt
// RUN: not pcc %s --effects=name.txt 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: expected the names of procedures

// RUN: not pcc %s --effects=missing.txt 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: cannot read missing.txt

// RUN: echo 'solve (write) bytes=9' > table.txt
// RUN: not pcc %s --effects=table.txt --emit=mlir -o table.txt 2>&1 | FileCheck %s --check-prefix=INPUT
// INPUT: table.txt is an input

// A size in an argument that the call lacks is an unknown size.
// RUN: pcc %s --effects=table.txt %report | FileCheck %s --check-prefix=SIZE
// SIZE: loop in main is serial

void solve(double *);
double a[100];

int main(void) {
    for (int i = 0; i < 100; i++) solve(a + i);
    return a[0];
}
