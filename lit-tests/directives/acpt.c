// REDUCT lines act on a loop's verdict, and a line that cannot be read is an error.
// RUN: pcc %s %report | FileCheck %s
// RUN: not pcc %s -DFAULTY --emit=mlir 2>&1 | FileCheck %s --check-prefix=FAULTY

static double add(double x, double y) { return x + y; }

int main(int n, char **argv)
{
    double s = 0, t = 0;
// CHECK: acpt.c:[[#@LINE+2]]{{.*}}parallel
#pragma acpt REDUCT (+:s:double)
    for (int i = 0; i < n; i++)
        s = add(s, i);
// CHECK: acpt.c:[[#@LINE+2]]{{.*}}serial
#pragma acpt REDUCT (none)
    for (int i = 0; i < n; i++)
        t += i;
#ifdef FAULTY
// FAULTY: expected a time in whole nanoseconds, and found `fast`
#pragma acpt TASK (1 fast BASIC 0) (0)
// FAULTY: expected `TASK (number nanoseconds kind ranks)`
#pragma acpt TASK (1)
// FAULTY: unknown word `TASX`; did you mean `task`?
#pragma acpt TASX (1 1 BASIC 0)
// FAULTY: this `Block End` has no `Block Start`
#pragma acpt + Block End
#endif
    return s > t;
}
