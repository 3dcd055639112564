// The ends of a tile are read as the least or the greatest of two values, when C spells them with `?:`.
// RUN: pcc %s --pass-pipeline=analyze-dependences %report | FileCheck %s

double a[1000];

void tiles(int n) {
    // CHECK: tile-bounds.c:[[#@LINE+1]]:{{.*}}parallel
    for (int tile = 0; tile < 60; tile++)
        for (int i = 16 * tile > 2 ? 16 * tile : 2; i <= (16 * tile + 15 < n - 1 ? 16 * tile + 15 : n - 1); i++)
            a[i] += 1;
    // CHECK: tile-bounds.c:[[#@LINE+1]]:{{.*}}parallel
    for (int tile = 0; tile < 60; tile++) {
        int end = 16 * tile + 16 < n ? 16 * tile + 16 : n;
        for (int i = 16 * tile; i < end; i++)
            a[i] += 1;
    }
    // CHECK: tile-bounds.c:[[#@LINE+1]]:{{.*}}serial
    for (int tile = 0; tile < 60; tile++)
        for (int i = 16 * tile; i <= (16 * tile + 15 > n ? 16 * tile + 15 : n); i++)
            a[i] = a[i] * 0.5 + tile;
    // Each tile reads the end of the one before, so its 16 elements are no row that a test could vouch for.
    // CHECK: tile-bounds.c:[[#@LINE+1]]:{{.*}}{{serial|pipeline}}
    for (int tile = 0; tile < 60; tile++)
        for (int i = 16 * tile > 1 ? 16 * tile : 1; i <= (16 * tile + 15 < n - 1 ? 16 * tile + 15 : n - 1); i++)
            a[i] += a[i - 1];
}
