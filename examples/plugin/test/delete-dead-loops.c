// RUN: my-pcc %s --pass-pipeline=delete-dead-loops --emit=source | FileCheck %s

#include <stdio.h>

double used[100], unused[100];

// CHECK: {{^}}int main
int main(void)
{
    // CHECK: {{^ *}}used[i] = i;
    for (int i = 0; i < 100; i++)
        used[i] = i;
    // CHECK-NOT: {{^ *}}unused[i] =
    for (int i = 0; i < 100; i++)
        unused[i] = 2 * used[i];
    // CHECK: {{^ *}}printf
    for (int i = 0; i < 100; i++)
        printf("%g\n", used[i]);
}
