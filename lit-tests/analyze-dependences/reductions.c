// Reductions in C's spellings.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

#include <math.h>

// CHECK-LABEL: loop in compound is parallel{{$}}
// CHECK-DAG:   {{^ *}}sum: sum, count
// CHECK-DAG:   {{^ *}}product: product
// CHECK-DAG:   bit_and: all
// CHECK-DAG:   bit_or: any
// CHECK-DAG:   bit_xor: odd
unsigned compound(const unsigned *a, int n) {
    unsigned sum = 0, count = 0, product = 1, all = ~0u, any = 0, odd = 0;
    for (int i = 0; i < n; i++) {
        sum -= a[i];
        if (a[i] > 7) count++;
        product *= a[i];
        all &= a[i];
        any |= a[i];
        odd ^= a[i];
    }
    return sum + count + product + all + any + odd;
}

// CHECK-LABEL: loop in extremes is parallel{{$}}
// CHECK-NEXT:  max: high, peak
// CHECK-NEXT:  min: low
double extremes(const double *a, int n) {
    double high = 0, peak = 0, low = 0;
    for (int i = 0; i < n; i++) {
        high = fmax(high, a[i]);
        peak = fabs(a[i]) > peak ? fabs(a[i]) : peak;
        if (low > a[i]) low = a[i];
    }
    return high + peak + low;
}

// CHECK-LABEL: loop in truth is parallel{{$}}
// CHECK-NEXT:  and: sorted
// CHECK-NEXT:  or: found
int truth(const int *a, int n) {
    int sorted = 1, found = 0;
    for (int i = 1; i < n; i++) {
        sorted = sorted && a[i - 1] <= a[i];
        found = found || a[i] == 0;
    }
    return sorted + found;
}

// CHECK-LABEL: loop in histogram is parallel{{$}}
// CHECK-NEXT:  sum: bins
int histogram(const unsigned *a, int n) {
    int bins[16] = {0};
    for (int i = 0; i < n; i++) bins[a[i] % 16]++;
    return bins[3];
}

// With `<=` a tie goes to the last index, which blocks that start afresh cannot reproduce.
// CHECK-LABEL: loop in last_lowest is serial
int last_lowest(const double *a, int n) {
    double best = a[0];
    int at = 0;
    for (int i = 1; i < n; i++)
        if (a[i] <= best) {
            best = a[i];
            at = i;
        }
    return at;
}

// The division is evaluated only until `found` is set.
// CHECK-LABEL: loop in guarded is serial
int guarded(const int *a, int n) {
    int found = 0;
    for (int i = 0; i < n; i++) found = found || 100 / a[i] > 3;
    return found;
}

// CHECK-LABEL: loop in flags is parallel{{$}}
// CHECK-NEXT:  and: converged
// CHECK-NEXT:  conditional last value: changed
// CHECK-NEXT:  or: negative
int flags(const double *a, int n) {
    int changed = 0;
    _Bool converged = 1, negative = 0;
    for (int i = 0; i < n; i++) {
        if (a[i] > 1) changed = 1;
        converged &= a[i] < 2;
        negative |= a[i] < 0;
    }
    return changed + converged + negative;
}

// CHECK-LABEL: loop in converted_and_guarded is parallel{{$}}
// CHECK-NEXT:  max: brightest, error, best
double converted_and_guarded(const unsigned char *pixel, const double *a, int n) {
    unsigned char brightest = 0;
    float error = 0;
    double best = 0;
    for (int i = 0; i < n; i++) {
        if (pixel[i] > brightest) brightest = pixel[i];
        if (fabs(a[i]) > error) error = fabs(a[i]);
        if (i > 0 && a[i - 1] > best) best = a[i - 1];
    }
    return brightest + error + best;
}

// The store wraps, so a greater candidate may leave a smaller value.
// CHECK-LABEL: loop in wrapping is serial
int wrapping(const int *a, int n) {
    unsigned char high = 0;
    for (int i = 0; i < n; i++)
        if (a[i] > high) high = a[i];
    return high;
}
