/* One misuse for each argument. */
#include <pcc.h>
#include <string.h>
#include <unistd.h>

static char big[1 << 20];

int main(int argc, char **argv) {
#define WHEN(name) if (!strcmp(argv[1], name))
  int me = pcc_node(), value = me;
  double real = 1;
  WHEN("node") pcc_send(&value, sizeof value, 5, 0);
  WHEN("type") pcc_send(&value, sizeof value, 0, 16384);
  WHEN("length") pcc_receive(&value, -1, 0, 0);
  WHEN("host") pcc_send(&value, sizeof value, pcc_host, 0);
  WHEN("request") pcc_wait(42);
  WHEN("operation") pcc_combine(pcc_bit_or, &real, 1);
  WHEN("hypercube") pcc_hypercube();
  WHEN("file") pcc_close(7);
  WHEN("collectives") me ? pcc_sync() : pcc_broadcast_from(&value, sizeof value, 0);
  WHEN("lengths") pcc_broadcast_from(big, 1 + me, 0);
  WHEN("data") pcc_printf(pcc_stdout, "%d", me);
  WHEN("cycle") pcc_receive(&value, sizeof value, (me + 1) % pcc_nodes(), 4);
  WHEN("absent") me ? (void)0 : pcc_sync();
  WHEN("failure") return me == 1 ? 7 : pcc_receive(0, 0, 1, 0).type;
  WHEN("unfinished") me ? (void)sleep(1) : (void)pcc_start_send(big, sizeof big, 1, 0);
  WHEN("slow") sleep(me == 0), pcc_sync();
  return 0;
}
