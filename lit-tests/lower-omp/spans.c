// RUN: pcc --target=openmp --parallelize=always --emit=source %s | %code | FileCheck %s

// The ends may be more than 2^31 apart.
// CHECK-LABEL: long total(
// CHECK: for ([[WIDE:pcc_wide_i]] = lo; [[WIDE]] < hi; [[WIDE]]++)
// CHECK-NEXT: int i = [[WIDE]];
long total(int lo, int hi) {
    long sum = 0;
    for (int i = lo; i < hi; i++)
        sum += i / 7;
    return sum;
}

// These cannot be, or the array would be that long.
// CHECK-LABEL: long ordinary(
// CHECK-NOT: if (
// CHECK: for (int i = 0; i < hi; i++)
// Without trips, though, this one's may be.
// CHECK: if (lo < hi)
// CHECK: for (int i = lo; i < hi; i++)
long ordinary(int lo, int hi, double *a) {
    long sum = 0;
    for (int i = 0; i < hi; i++)
        sum += i / 7;
    for (int i = lo; i < hi; i++)
        a[i] = sum;
    return sum;
}

int main(int argc, char **argv) {
    double a[9];
    return total(-argc, argc) + ordinary(argc, 9, a) + a[8];
}
