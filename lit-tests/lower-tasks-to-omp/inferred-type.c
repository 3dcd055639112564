// A declaration that loses its value must say its type.
// RUN: pcc %s --target=openmp --tasks=always --emit=source | %code | FileCheck %s

static double settle(double x) {
    for (int i = 0; i < 1000000; i++)
        x = x * x / 3 + 0.5;
    return x;
}

int main(void) {
    // CHECK: double left;
    // CHECK: #pragma omp task
    __auto_type left = settle(1);
    __auto_type right = settle(2);
    return left < right;
}
