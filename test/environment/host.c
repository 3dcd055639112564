/* A host that reads a number, and its nodes, which each multiply it. Either side can be host.f90's. */
#include <pcc.h>
#include <stdio.h>

int main(void) {
  int value = 0;
  if (pcc_node() != pcc_host) {
    pcc_broadcast_from(&value, sizeof value, pcc_host);
    value *= pcc_node() + pcc_has_host();
    pcc_combine(pcc_sum, &value, 1);
    pcc_send(&value, sizeof value, pcc_host, pcc_node());
    return 0;
  }
  if (scanf("%d", &value) != 1)
    return 2;
  pcc_broadcast_from(&value, sizeof value, pcc_host);
  int total = 0, senders = 0;
  for (int node = 0; node < pcc_nodes(); node++) {
    pcc_message got = pcc_receive(&value, sizeof value, pcc_any, pcc_any);
    total += value, senders += got.node == got.type;
  }
  printf("%d %d\n", senders, total);
}
