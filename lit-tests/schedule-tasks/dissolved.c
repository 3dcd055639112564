// A graph that does not pay leaves the source as it was. One that does has its declarations moved ahead of it.
// RUN: pcc %s --emit=source --communication=runtime | FileCheck %s
// RUN: pcc %s --emit=mlir | FileCheck %s --check-prefix=IR
// RUN: pcc %s --emit=source --tasks=never 2>/dev/null | FileCheck %s --check-prefix=NEVER

// IR: task.refusal {{.*}}code = "tasks-do-not-pay"
// NEVER-NOT: {{^ *}}if (pcc_tasks

static double halve(long n, double x)
{
    for (long i = 0; i < n; i++)
        x = x / 2 + i;
    return x;
}

// CHECK-LABEL: {{^}}static double lopsided
// CHECK-NEXT: {
// CHECK-NEXT:   const double a = halve(n * n, 1);
// CHECK-NEXT:   double b = halve(n, 2);
static double lopsided(long n)
{
    const double a = halve(n * n, 1);
    double b = halve(n, 2);
    return a + b;
}

// CHECK-LABEL: {{^}}static double balanced
// CHECK:        double a;
// CHECK-NEXT:   double b;
// CHECK-NEXT:   [[TURN:pcc_turn.]] = 0;
// CHECK-NEXT:   if ([[WORK:.*]] >= 166666) {
// CHECK-NEXT:     if (pcc_tasks("dissolved.c:[[#]]", [[WORK]], 2)) {
// CHECK-NEXT:       pcc_task([[WORK]], 0, 0);
// CHECK-NEXT:       pcc_sets(1);
// CHECK:        while ([[TURN]] >= 0) {
// CHECK-NEXT:     if ([[TURN]] == 0 || [[TURN]] == 1) {
// CHECK-NEXT:       a = halve(n, 1);
// CHECK-NEXT:       if ([[TURN]] > 0) {
// CHECK-NEXT:         pcc_store(1, a);
// CHECK:        if ([[TURN]] < 0) {
// CHECK-NEXT:     pcc_load(1, a);
// CHECK-NEXT:     pcc_load(2, b);
// CHECK-NEXT:     pcc_end_tasks();
static double balanced(long n)
{
    const double a = halve(n, 1);
    double b = halve(n, 2);
    return a + b;
}

int main(int n, char **argv) { return lopsided(n) > balanced(n); }
