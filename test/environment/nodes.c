/* Every call of pcc.h in a node-only program, on any number of nodes. Its standard input is the alphabet. */
#include <pcc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d fails\n", __LINE__), exit(9)))

enum { LONG = 50000 };
static int me, n, next, previous, out[LONG], in[LONG];

static void messages(void) {
  char text[8] = "-------";
  pcc_message got;
  /* All send before they receive, long messages too. */
  for (int i = 0; i < LONG; i++)
    out[i] = me + i;
  pcc_send(out, sizeof out, next, 1);
  pcc_send(out, sizeof out, next, 1);
  pcc_send("abcde", 5, next, 2);
  pcc_send("xy", 2, next, 3);
  pcc_send(0, 0, next, pcc_last_type);

  got = pcc_receive(text, 3, pcc_any, 2);
  CHECK(got.node == previous && got.bytes == 3 && got.sent == 5 && !strcmp(text, "abc----"));
  got = pcc_receive(in, 8, previous, pcc_any);
  CHECK(got.type == 1 && got.bytes == 8 && got.sent == sizeof out && in[1] == previous + 1 && in[2] == 0);
  got = pcc_receive(in, sizeof in, pcc_any, pcc_any);
  CHECK(got.type == 1 && in[LONG - 1] == previous + LONG - 1);
  while (!pcc_probe(pcc_any, pcc_last_type, &got))
    ;
  CHECK(got.node == previous && got.sent == 0 && !pcc_probe(pcc_any, 2, 0));
  got = pcc_receive(text, 7, previous, 3);
  CHECK(got.bytes == 2 && got.sent == 2 && !strcmp(text, "xyc----"));
  CHECK(pcc_receive(0, 0, previous, pcc_any).type == pcc_last_type);
  pcc_sync();

  pcc_request incoming = pcc_start_receive(in, sizeof in, previous, 4);
  pcc_request cut = pcc_start_receive(text, 4, pcc_any, 4);
  CHECK(!pcc_test(incoming, 0));
  pcc_sync();
  out[LONG - 1] = -me;
  pcc_request first = pcc_start_send(out, sizeof out, next, 4), second = pcc_start_send(out, sizeof out, next, 4);
  while (!pcc_test(incoming, &got))
    ;
  CHECK(got.bytes == sizeof in && in[LONG - 1] == -previous && pcc_wait(cut).bytes == 4 && text[4] == '-');
  pcc_wait(first), pcc_wait(second);

  got = pcc_exchange_with(out, sizeof out, next, out, sizeof out, previous, 5);
  CHECK(got.node == previous && out[LONG - 2] == previous + LONG - 2);
}

static int note, total, answers;

static void add(const pcc_message *message) {
  total += note;
  pcc_send(0, 0, message->node, 8);
}

static void count(const pcc_message *message) { answers += message->type == 8; }

static void handlers(void) {
  int mine = me + 1;
  pcc_handle(add, &note, sizeof note, pcc_any, 7);
  pcc_handle(count, 0, 0, pcc_any, 8);
  for (int node = 0; node < n; node++)
    pcc_send(&mine, sizeof mine, node, 7);
  pcc_sync();
  CHECK(total == n * (n + 1) / 2 && answers == n);
  pcc_sync();
  pcc_send(0, 0, next, 8);
  while (answers == n)
    pcc_poll();
  pcc_handle(0, 0, 0, pcc_any, 7);
  pcc_sync();
  pcc_send(&mine, sizeof mine, next, 7);
  CHECK(pcc_receive(&note, sizeof note, pcc_any, 7).node == previous && pcc_poll() == 0);
}

static void collectives(void) {
  double sums[2] = {me + 1, 0.5};
  long most = -me, least = -me;
  unsigned char bits = 1 << me;
  _Bool all = me != 2;
  char mine[8], joined[64] = "";
  pcc_int sizes[8];
  in[LONG - 1] = me;
  pcc_broadcast_from(in, sizeof in, n - 1);
  pcc_combine(pcc_sum, sums, 2);
  pcc_combine(pcc_max, &most, 1);
  pcc_combine(pcc_min, &least, 1);
  pcc_combine(pcc_bit_or, &bits, 1);
  pcc_combine(pcc_and, &all, 1);
  CHECK(in[LONG - 1] == n - 1 && sums[0] == n * (n + 1) / 2 && sums[1] == 0.5 * n);
  CHECK(most == 0 && least == 1 - n && bits == (1 << n) - 1 && all == (n < 3));
  memset(mine, 'a' + me, sizeof mine);
  CHECK(pcc_concatenate(mine, me % 3 + 1, joined, 7, sizes) >= n && sizes[n - 1] == (n - 1) % 3 + 1);
  pcc_printf(pcc_stdout, "joined %s\n", joined);
}

static void topologies(void) {
  pcc_topology line = pcc_line(), ring = pcc_ring(), mesh = pcc_mesh(2, 0), torus = pcc_torus(3, (int[]){0, 1, 0});
  int x = pcc_coordinate(&mesh, me, 0), y = pcc_coordinate(&mesh, me, 1), width = mesh.extents[0], left = -9;
  CHECK(pcc_neighbour(&line, 0, 1) == (me + 1 < n ? me + 1 : pcc_nobody) && pcc_neighbour(&ring, 0, -1) == previous);
  CHECK(x == me % width && y == me / width && pcc_node_at(&mesh, (int[]){x, y}) == me);
  CHECK(pcc_node_at(&mesh, (int[]){width, 0}) == pcc_nobody && pcc_neighbour(&torus, 2, 1) == (me + width) % n);
  pcc_exchange_with(&me, sizeof me, pcc_neighbour(&mesh, 0, 1), &left, sizeof left, pcc_neighbour(&mesh, 0, -1), 9);
  CHECK(left == (x > 0 ? me - 1 : -9));
  if ((n & (n - 1)) == 0) {
    pcc_topology cube = pcc_hypercube();
    CHECK(1 << cube.dimensions == n);
    for (int d = 0; d < cube.dimensions; d++)
      CHECK(pcc_neighbour(&cube, d, 1) == (me ^ 1 << d));
  }
  pcc_printf(pcc_stdout, "mesh %d %d\n", width, mesh.extents[1]);
}

static void files(void) {
  char text[64] = "", letter = 'A' + me;
  CHECK(pcc_open("missing", "r", pcc_multi) == -1);
  int file = pcc_open("data", "w+", pcc_synchronous);
  CHECK(pcc_printf(file, "%d:", n) == 2);
  pcc_set_mode(file, pcc_multi);
  CHECK(pcc_printf(file, "%.*s", me % 2 + 1, (char[]){'a' + me, 'a' + me}) == me % 2 + 1);
  pcc_int end = pcc_tell(file);
  pcc_set_mode(file, pcc_asynchronous);
  pcc_seek(file, end + n - 1 - me);
  CHECK(pcc_write(file, &letter, 1) == 1);
  pcc_set_mode(file, pcc_synchronous);
  CHECK(pcc_tell(file) == end + n && pcc_close(file) == 0);

  file = pcc_open("data", "r", pcc_synchronous);
  CHECK(pcc_read(file, text, 63) == end + n);
  pcc_printf(pcc_stdout, "file %s\n", text);
  pcc_seek(file, end + 1);
  pcc_set_mode(file, pcc_multi);
  CHECK(me == n - 1 ? pcc_read(file, text, 1) == 0 : pcc_read(file, text, 1) == 1 && *text == 'A' + n - 2 - me);
  pcc_set_mode(file, pcc_asynchronous);
  pcc_seek(file, 0);
  CHECK(me != n - 1 || (pcc_read(file, text, 1) == 1 && *text == '0' + n));
  pcc_close(file);

  CHECK(pcc_read(pcc_stdin, text, 2) == 2 && text[1] == 'b');
  pcc_set_mode(pcc_stdin, pcc_multi);
  pcc_set_mode(pcc_stdout, pcc_multi);
  CHECK(pcc_read(pcc_stdin, text, 2) == 2);
  pcc_printf(pcc_stdout, "%c ", text[1]);
  pcc_set_mode(pcc_stdin, pcc_asynchronous);
  pcc_set_mode(pcc_stdout, pcc_asynchronous);
  if (me == n - 1 && pcc_read(pcc_stdin, text, 1) == 1)
    pcc_printf(pcc_stdout, "last %c\n", *text);
}

int main(void) {
  me = pcc_node(), n = pcc_nodes(), next = (me + 1) % n, previous = (me + n - 1) % n;
  CHECK(!pcc_has_host());
  messages();
  handlers();
  collectives();
  topologies();
  files();
}
