/* pcc's environment for hand-written parallel code: messages, collectives, topologies and files. The Fortran
 * module `pcc` is its twin. docs/environment.md introduces both.
 *
 * Nothing has to be started or ended. Lengths are in bytes. A misuse or a deadlock ends the job with a
 * message and the source line. One thread of each node may make these calls. */
#ifndef PCC_H
#define PCC_H
#pragma GCC system_header

#include <pcc_runtime.h>

/* ---- Nodes ----------------------------------------------------------------------------------------------
 */

enum {
  pcc_any = -1,    /* in a receive: from any node or the host, or of any type */
  pcc_host = -2,   /* the host program, in a job that has one */
  pcc_nobody = -3, /* what lies beyond the edge of a mesh: sends to it and receives from it do nothing */
  pcc_last_type = 16383
};

/* This node's number, from 0; or pcc_host. */
int pcc_node(void);
/* The number of nodes, without the host. */
int pcc_nodes(void);
int pcc_has_host(void);

/* ---- Messages -------------------------------------------------------------------------------------------
 * A message is a run of bytes with a type from 0 to pcc_last_type. Of the messages that a receive accepts, it
 * takes the one that came first. A short buffer gets the start of the message, and the rest is dropped; a
 * long one is left as it was after the message's end. */

typedef struct {
  int node, type;
  pcc_int bytes; /* stored in the buffer */
  pcc_int sent;  /* in the whole message */
} pcc_message;

/* Returns when `data` may be changed. That never depends on a matching receive. */
void pcc_send(const void *data, pcc_int bytes, int to, int type);
pcc_message pcc_receive(void *buffer, pcc_int room, int from, int type);
/* Sends and receives at once. The two buffers may be the same. */
pcc_message pcc_exchange_with(const void *data, pcc_int bytes, int to, void *buffer, pcc_int room, int from,
                              int type);
/* Whether such a message has come. It stays to be received. `found` may be null. */
int pcc_probe(int from, int type, pcc_message *found);

/* These return at once. The memory is the environment's until the request is finished, by pcc_wait or by a
 * pcc_test that says so. `received` may be null. */
typedef int pcc_request;
pcc_request pcc_start_send(const void *data, pcc_int bytes, int to, int type);
pcc_request pcc_start_receive(void *buffer, pcc_int room, int from, int type);
int pcc_test(pcc_request request, pcc_message *received);
pcc_message pcc_wait(pcc_request request);

/* From now on, each such message that no started receive wants is put into `buffer`, and `handler` is called.
 * Handlers run one at a time, as soon as the node waits, tests, probes or polls. They may send and receive. A
 * null handler ends this. */
void pcc_handle(void (*handler)(const pcc_message *), void *buffer, pcc_int room, int from, int type);
/* Runs the handlers of the messages that have come, and says how many. */
int pcc_poll(void);

/* ---- Collectives ----------------------------------------------------------------------------------------
 * All nodes make the same call. The host takes part only in a broadcast from itself. */

void pcc_broadcast_from(void *data, pcc_int bytes, int from);
/* Combines `count` numbers in place, element by element and in node order, to the same bits on all nodes.
 * `op` is pcc_sum, pcc_product, pcc_min, pcc_max, pcc_and, pcc_or, pcc_eqv, pcc_neqv, pcc_bit_and, pcc_bit_or
 * or pcc_bit_xor. */
#define pcc_combine(op, values, count) pcc_combine_values(op, PCC_TYPE(*(values)), values, count)
void pcc_combine_values(int op, int type, void *values, pcc_int count);
/* Gives every node the data of all, in node order, as far as there is room, and returns its whole length.
 * `sizes` is null, or gets each node's length. */
pcc_int pcc_concatenate(const void *data, pcc_int bytes, void *buffer, pcc_int room, pcc_int *sizes);
/* Waits for all nodes, and until all that they have sent each other has arrived and its handlers have run. */
void pcc_sync(void);

/* ---- Topologies -----------------------------------------------------------------------------------------
 * Logical shapes of all the nodes. Dimensions and coordinates count from 0, and the first dimension varies
 * fastest. Making one needs no message. */

typedef struct {
  int dimensions, wraps, extents[24];
} pcc_topology;

pcc_topology pcc_line(void);
pcc_topology pcc_ring(void);
/* Extents of 0, or all if `extents` is null, are chosen as nearly equal as the number of nodes allows. */
pcc_topology pcc_mesh(int dimensions, const int *extents);
pcc_topology pcc_torus(int dimensions, const int *extents);
/* For a power of two. One step along a dimension, either way, leads to the partner in it. */
pcc_topology pcc_hypercube(void);

int pcc_coordinate(const pcc_topology *topology, int node, int dimension);
/* Beyond an edge that does not wrap, these give pcc_nobody. */
int pcc_node_at(const pcc_topology *topology, const int *coordinates);
int pcc_neighbour(const pcc_topology *topology, int dimension, int steps);

/* ---- Files ----------------------------------------------------------------------------------------------
 * For the nodes; a host uses the C library. All nodes open, switch and close a file together. */

enum {
  pcc_synchronous = 1, /* all nodes make each call: all read the same data, or write the same data once */
  pcc_multi,           /* all nodes make each call, each with its own part; the parts lie in node order */
  pcc_asynchronous     /* each node calls when it likes, and has a position of its own */
};
/* These are open from the start, in the synchronous mode. */
enum { pcc_stdin, pcc_stdout, pcc_stderr };

/* `access` is as for fopen. Returns -1 on all nodes if node 0 cannot open the file. */
int pcc_open(const char *path, const char *access, int mode);
/* The nodes go on from the furthest position that any has reached. */
void pcc_set_mode(int file, int mode);
/* These return this node's count of bytes, which is short at the end of the file; or -1 after an error. */
pcc_int pcc_read(int file, void *buffer, pcc_int bytes);
pcc_int pcc_write(int file, const void *data, pcc_int bytes);
/* Positions are in bytes from 0. */
void pcc_seek(int file, pcc_int position);
pcc_int pcc_tell(int file);
/* Returns 0, or -1 after an error. */
int pcc_close(int file);

/* One pcc_write of formatted text. */
pcc_int pcc_printf(int file, const char *format, ...) __attribute__((__format__(__printf__, 2, 3)));

#endif
