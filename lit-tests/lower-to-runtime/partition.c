// A partition becomes a description, a narrowed loop and the combining of its results.
// RUN: pcc %s --emit=mlir | pcc - --pass-pipeline=lower-to-runtime -o %t.mlir
// RUN: not grep -E '^ *(dist\.(partition|need|access|register)|mpi\.)' %t.mlir
// RUN: pcc %t.mlir --communication=runtime --emit=source | grep -v // | FileCheck %s

double a[100000];

int main(int n, char **argv) {
    // CHECK: pcc_start();
    // CHECK: pcc_register(a,
    double sum = 1;
    int i;

    // CHECK:      if (pcc_loop("partition.c:[[@LINE+12]]",
    // CHECK:        pcc_array(a,
    // CHECK-NEXT:   pcc_overwrites(
    // CHECK-NEXT:   pcc_divide();
    // CHECK:      pcc_prepare(pcc_sum, sum);
    // CHECK-NEXT: [[LIMIT:[a-z_0-9]+]] = pcc_stop();
    // CHECK-NEXT: for (i = pcc_first(); i < [[LIMIT]]; i++)
    // CHECK:      pcc_put(pcc_sum, sum);
    // CHECK-NEXT: pcc_end();
    // CHECK-NEXT: pcc_take(sum);
    // CHECK-NEXT: i = pcc_after();

    for (i = 0; i < n; i++) {
        a[i] = i;
        sum += a[i];
    }

    // CHECK:      if (pcc_need(
    // CHECK:        pcc_reads(
    // CHECK-NEXT:   pcc_exchange();
    return sum + i > a[7];
}
