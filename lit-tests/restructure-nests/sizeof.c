// A constant that names a variable of the nest is copied as its value, since the declaration is not copied.
// RUN: pcc %s --target=openmp --locality=always --emit=source -o %t.c
// RUN: FileCheck %s < %t.c
// RUN: cc -fopenmp -fsyntax-only %t.c
// CHECK: {{pcc}}_tile

double a[200][200], sums[200];

int main(void) {
    for (int j = 0; j < 200; j++) {
        float sum = 0;
        for (int i = 0; i < 200; i++)
            sum += a[i][j];
        sums[j] = sum + sizeof sum + sizeof j;
    }
    return sums[7] > 0;
}
