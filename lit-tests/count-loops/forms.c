// RUN: pcc %s --pass-pipeline=count-loops --emit=source --print=ir | FileCheck %s
// A loop that nothing divides is printed as it was written.
// RUN: pcc %s --pass-pipeline=count-loops --emit=source | diff - %s

// CHECK-LABEL: {{^}}void walk(
// CHECK:       pcc_last1 = end - p - 1;
// CHECK-NEXT:  for (pcc_trip1 = 0{{L?}}; pcc_trip1 <= pcc_last1;
void walk(double *p, double *end) {
    while (p < end) *p++ = 0;
}

// CHECK-LABEL: {{^}}void steps_only_sometimes(
// CHECK:       {{^}}    while (
void steps_only_sometimes(double *a, int i, int n) {
    while (i < n) a[i] > 0 ? i++ : a[i]++;
}

// CHECK-LABEL: {{^}}void limit_moves(
// CHECK:       {{^}}    while (
void limit_moves(int i, int n) {
    while (i < n) i++, n--;
}

// CHECK-LABEL: {{^}}void may_wrap(
// CHECK:       {{^}}    while (
void may_wrap(unsigned i, unsigned n) {
    while (i <= n) i += 2;
}

// The trips to either limit alone might not fit in 64 bits.
// CHECK-LABEL: {{^}}void two_long_limits(
// CHECK:       pcc_last1 = i + (i < (n < most ? n : most) ?
void two_long_limits(double *a, long i, long n, long most) {
    while (i < n && i < most) a[i++] = 0;
}

// CHECK-LABEL: {{^}}void two_long_counters(
// CHECK:       {{^}}    while (
void two_long_counters(long i, long j, long n, long most) {
    while (i < n && j < most) i++, j++;
}
