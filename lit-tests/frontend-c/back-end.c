// The frontend reads the program that the back-end compiler reads, and accepts what it accepts.

// RUN: split-file %s %t
// RUN: pcc --target=serial --emit=mlir -O2 -DSIZE=7 %t/macros.c | FileCheck %s --check-prefix=MACROS
// RUN: pcc --target=serial --emit=mlir -O2 -U__OPTIMIZE__ -D__GNUC_MINOR__=77 %t/flags.c | FileCheck %s --check-prefix=FLAGS
// RUN: pcc --target=serial --print=ir %t/old.c -o %t/old && %t/old | FileCheck %s --check-prefix=OLD
// RUN: pcc --target=serial --emit=mlir %t/nested.c | FileCheck %s --check-prefix=NESTED
// RUN: pcc --target=serial --emit=source --print=ir %t/builtin.c | FileCheck %s --check-prefix=BUILTIN

//--- macros.c
// MACROS:      loop.var @optimized {{.*}}initial
// MACROS-NEXT: loop.int 7
#if defined __GNUC__ && defined __OPTIMIZE__ && !defined __clang__ && !defined _OPENMP
int optimized = SIZE;
#endif
int main(void) {}

//--- flags.c
// FLAGS:      loop.var @minor {{.*}}initial
// FLAGS-NEXT: loop.int 77
#if !defined __OPTIMIZE__ && __GNUC_MINOR__ == 77
int minor = 77;
#endif
int main(void) {}

//--- old.c
// OLD: 99
add(n, text) char *text; { return n + *text; }
main() { long *wrong = "b"; printf("%d\n", add(later(), wrong)); return 0; }
later() { return 1; }

//--- nested.c
// NESTED: loop.opaque "a file with an extension that only the back-end compiler reads" {{.*}} calls
int main(void) { int inner(void) { return 0; } return inner(); }

//--- builtin.c
// BUILTIN: return printf(format, __builtin_va_arg_pack());
int printf(const char *, ...);
static inline __attribute__((always_inline)) int say(const char *format, ...) { return printf(format, __builtin_va_arg_pack()); }
int main(void) {}
