// A remedy offers a directive only where that could be true.
// RUN: pcc %s %report | FileCheck %s
double a[1000], x;
int at[1000];

int main(void)
{
    // CHECK: [carried-dependence]
    // CHECK-NEXT: must stay in order{{$}}
    for (int i = 1; i < 1000; i++)
        a[i] = a[i - 1] / 2;
    // CHECK: [carried-scalar]
    // CHECK-NOT: add the directive
    for (int i = 0; i < 1000; i++)
        a[i] = x = x * a[i] + 1;
    // CHECK: [carried-dependence]
    // CHECK-NEXT: add the directive `pcc independent(a)`
    for (int i = 0; i < 1000; i++)
        a[at[i]] = i;
    return a[9];
}
