// An inspector repeats what decides the subscripts, in variables of its own, and changes of the indices are announced.
// RUN: pcc %s --parallelize=always --communication=runtime --emit=source | grep -v '^//' | FileCheck %s
#include <stdio.h>

int start[101], column[900];
double value[900], x[100], y[100];

// CHECK-LABEL: void product(
// CHECK:       pcc_array(x,
// CHECK:       pcc_named();
// CHECK:       pcc_input(shift);
// CHECK-NOT:   pcc_input_at(x)
// CHECK:       if (pcc_inspect())
// CHECK:       for (pcc_i_ahead = pcc_first(); pcc_i_ahead <= pcc_last();
// CHECK:       for (pcc_k_ahead = start[pcc_i_ahead];
// CHECK:       pcc_j_ahead = column[pcc_k_ahead] + shift;
// CHECK-NEXT:  pcc_names(&x[pcc_j_ahead]);
// CHECK-NOT:   value
// CHECK:       pcc_divide();
void product(int shift)
{
    for (int i = 0; i < 100; i++) {
        double sum = 0;
        for (int k = start[i]; k < start[i + 1]; k++) {
            int j = column[k] + shift;
            sum += value[k] * x[j];
        }
        y[i] = sum;
    }
}

// The next index depends on what is being fetched.
// CHECK-LABEL: void steered(
// CHECK-NOT:   pcc_inspect
void steered(void)
{
    for (int i = 0; i < 100; i++)
        y[i] = x[column[x[column[i]] > 0]];
}

// The index may be out of bounds where it is not used.
// CHECK-LABEL: void guarded(
// CHECK-NOT:   pcc_inspect
void guarded(void)
{
    for (int i = 0; i < 100; i++)
        y[i] = i > 0 ? x[column[i - 1]] : 0;
}

double peek(int at) { return x[at]; }

// A callee reads the array too.
// CHECK-LABEL: void hidden(
// CHECK-NOT:   pcc_inspect
void hidden(void)
{
    for (int i = 0; i < 100; i++)
        y[i] = x[column[i]] + peek(column[i + 1]);
}

// CHECK-LABEL: int main(
// CHECK:       for (int round
// CHECK:       product(round);
// CHECK-NOT:   pcc_reindex
// CHECK:       if (round == 4) {
// CHECK-NEXT:  pcc_reindex();
// CHECK-NEXT:  column[round] = 5;
// CHECK-NOT:   pcc_reindex
int main(void)
{
    for (int round = 0; round < 9; round++) {
        product(round);
        steered();
        guarded();
        hidden();
        if (round == 4) {
            column[round] = 5;
            start[100] = round;
        }
        for (int i = 0; i < 100; i++)
            x[i] = y[i] + 1;
    }
    printf("%g\n", x[0]);
}
