// A time is estimated, or measured, or annotated; a SELECT takes that of its longest arm.
// RUN: pcc %s --annotate=timed | FileCheck %s
// RUN: pcc %s --profile-generate=%t.profile --emit=source | grep -o 'pcc-task-profile 1 [0-9a-f]\{16\}' > %t.profile
// RUN: echo '2 14000000 500 sources.c:37:5' >> %t.profile
// RUN: pcc %s --annotate=timed --profile-use=%t.profile | FileCheck %s --check-prefix=MEASURED
// RUN: pcc %s --emit=source --communication=runtime --profile-use=%t.profile | FileCheck %s --check-prefix=PACE

// RUN: sed 's/halve/half/' %s > %t.c
// RUN: not pcc %t.c --emit=source --profile-use=%t.profile 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: the profile is stale, because the sources have changed
// RUN: echo 'one two' >> %t.profile
// RUN: not pcc %s --emit=source --profile-use=%t.profile 2>&1 | FileCheck %s --check-prefix=MALFORMED
// MALFORMED: expected a task's calls, nanoseconds, operations and place
// RUN: not pcc %s --emit=source --profile-use=%s 2>&1 | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: this is not a profile of tasks
// RUN: not pcc %s --emit=source '--profile-use=no such, {file}' 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING-DAG: no such, {file}
// MISSING-DAG: cannot read the profile

static double halve(long n, double x)
{
    for (long i = 0; i < n; i++)
        x = x / 2 + i;
    return x;
}

// CHECK:    {{^ *}}#pragma acpt TASK ([[#]] [[#TIME:]] FUNC halve 0)
// CHECK:    {{^ *}}#pragma acpt TASK ([[#]] [[#TIME]] SELECT 0)
// CHECK:    {{^ *}}#pragma acpt TASK ([[#]] 4000000 FUNC halve 3)
// MEASURED: {{^ *}}#pragma acpt TASK ([[#]] 7000000 FUNC halve 0)
// MEASURED-NEXT: #pragma acpt INFO (operations=250)
// PACE:     {{^ *}}pcc_task({{.*}} * n, 28000000, 0);
// PACE:     {{^ *}}pcc_task({{.*}} * n, 4000, 0);
int main(int n, char **argv)
{
    double a, b, c;
    a = halve(n, 1);
    if (argv[1])
        b = halve(n, 2);
    else
        b = halve(n, 3);
#pragma acpt TASK (9 4000000 FUNC halve 3) (0)
#pragma acpt INFO (operations=1000000)
    c = halve(n, 4);
    return a + b > c;
}
