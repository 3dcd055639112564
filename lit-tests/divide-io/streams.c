// Which calls of fread and fwrite are listed, and how.
// RUN: pcc %s --parallelize=always --communication=runtime --emit=source | grep -v '// CHECK' \
// RUN:   | grep -v '// RUN' | FileCheck %s --implicit-check-not='_items('
#include <stdio.h>

static double a[1000][500];
static struct node { double value; struct node *next; } nodes[100000];

int main(int argc, char **argv) {
  FILE *file = fopen(argv[1], "r+");
  int n = argc;
  for (int i = 0; i < 1000; i++)
    for (int j = 0; j < 500; j++)
      a[i][j] = i;
  for (int i = 0; i < 100000; i++)
    nodes[i].value = i;
  nodes[0].next = nodes;

  // CHECK:      pcc_item(a[i], sizeof(double), 500, 1);
  // CHECK-NEXT: }
  // CHECK-NEXT: pcc_done = pcc_write_items("streams.c:[[#@LINE+2]]", file);
  // CHECK-NEXT: if (!pcc_done) {
  for (int i = 0; i < n; i++)
    if (fwrite(a[i], sizeof(double), 500, file) != 500)
      return 1;

  // CHECK:      pcc_done = pcc_read_items("streams.c:[[#@LINE+4]]", file);
  // CHECK-NEXT: if (pcc_done) {
  // CHECK-NEXT: pcc_count = n;
  // CHECK:      size_t got = pcc_count;
  size_t got = fread(a, sizeof *a, n, file);

  // This may stop long before its bound, so only single rows could be listed, and they are small.
  for (int i = 0; i < 1 << 30; i++)
    if (fread(a[i], sizeof *a, 1, file) != 1)
      break;
  for (int i = 0; i < 1000; i++)
    fwrite(&a[i][0], sizeof(double), 1, file);
  fread(nodes, sizeof nodes, 1, file);
  fwrite(a, sizeof *a, n++, file);
  fwrite(a, sizeof *a, a[1][1], file);
  got += n && fwrite(a, sizeof a, 1, file);
  return got + nodes[0].next->value;
}
