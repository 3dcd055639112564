// Data need not return between consecutive loops, and arrays need not share a message.
// RUN: pcc %s --emit=source --communication=runtime --pass-pipeline='default,centralize-data{loops=fused messages=separate}' \
// RUN:   | grep -v '^//' | FileCheck %s

// CHECK:      pcc_start();
// CHECK-NEXT: pcc_unpacked();
// CHECK-NOT:  pcc_recall
// CHECK:      b[i] = 2 * a[i];
// CHECK:      pcc_recall();
static double a[100000], b[100000];

int main(int n, char **argv)
{
    for (int i = 0; i < 100000; i++)
        a[i] = i;
    for (int i = 0; i < 100000; i++)
        b[i] = 2 * a[i];
    return b[n] > 2;
}
