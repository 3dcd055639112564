// With `>=` the last of two zeros wins, so a later thread takes a tie, but not with the value from before the loop.
// RUN: pcc --target=openmp --emit=source %s | %code | FileCheck %s

double v[100000];

int main(int count, char **words) {
    double most = -0.0 * count;
    // CHECK:      if (pcc_my_most == 0) {
    // CHECK-NEXT:   pcc_my_most = -1;
    // CHECK:      if (pcc_my_most >= most) {
    for (int i = 0; i < 100000; i++)
        if (v[i] >= most)
            most = v[i];
    return 1 / most > 0;
}
