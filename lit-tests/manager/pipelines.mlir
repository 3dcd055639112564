// RUN: pcc --list-passes | FileCheck %s --check-prefix=LIST
// LIST: {{^}}canonicalize
// LIST: {{^}}cse

// RUN: pcc %s --pass-pipeline='cse,canonicalize' --print-ir-after-all -o %t 2>&1 | FileCheck %s --check-prefix=PRINT
// PRINT: IR Dump After CSE
// PRINT: loop.proc @f()
// PRINT: IR Dump After Canonicalizer
// PRINT: loop.proc @f()

// RUN: pcc %s --pass-pipeline='builtin.module(cse)' --time-passes -o %t 2>&1 | FileCheck %s --check-prefix=TIME
// TIME: Execution time report
// TIME: CSE

// RUN: not pcc %s --pass-pipeline='builtin.module(nonesuch)' 2>&1 | FileCheck %s --check-prefix=PASS
// PASS: invalid pass pipeline: 'nonesuch' does not refer to a registered pass

// RUN: not pcc %s --pass-pipeline='canonicalize{nonesuch=1}' 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: invalid pass pipeline: {{.*}}no such option nonesuch

// RUN: printf '# Mine first.\ncse,\n  default,\ncanonicalize\n' > %t.pipeline
// RUN: pcc --pass-pipeline=@%t.pipeline --print-pipeline | FileCheck %s --check-prefix=FILE
// FILE: builtin.module(cse,{{.*}}analyze-dependences{{.*}},canonicalize)

// RUN: not pcc %s --pass-pipeline=@%t.missing 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: cannot read {{.*}}.missing

loop.proc @f {}
