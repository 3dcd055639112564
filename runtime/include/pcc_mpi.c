/* What the runtime needs from a C compiler and from MPI. The user's mpicc compiles this file, so that one
 * runtime library serves every MPI implementation. It decides nothing. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A request is an int or a pointer, depending on the implementation. */
typedef union {
  MPI_Request request;
  uint64_t bits;
} handle;

/* The persistent receive for the letters of hand-written code. */
static handle inbox;

#ifndef PCC_SIMULATED
/* These are null unless the program is linked with OpenMP, or has stand-ins for some of them. */
__attribute__((weak)) int omp_get_max_threads(void);
__attribute__((weak)) void omp_set_num_threads(int threads);
__attribute__((weak)) void omp_set_dynamic(int may_vary);

/* The processors that fall to each rank of this node, of those that any of them may run on. */
static int processors_a_rank(void) {
  MPI_Comm node;
  cpu_set_t own, all;
  int ranks;
  if (sched_getaffinity(0, sizeof own, &own) != 0)
    memset(&own, 0xff, sizeof own);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &ranks);
  MPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, node);
  MPI_Comm_free(&node);
  return CPU_COUNT(&all) / ranks;
}

/* Only the first thread calls MPI. Teams have one size on all ranks, so that sums which every rank computes
 * for itself come out with the same bits. */
static void start_with_threads(void) {
  int provided, own = omp_get_max_threads(), share, least;
  MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &provided);
  share = processors_a_rank();
  /* An idle thread spins on a processor that another rank needs, and by now it is too late to make it sleep.
   */
  if (share < own && !(getenv("OMP_NUM_THREADS") && getenv("OMP_WAIT_POLICY")))
    own = share;
  if (provided < MPI_THREAD_FUNNELED || own < 1)
    own = 1;
  MPI_Allreduce(&own, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  omp_set_dynamic(0);
  omp_set_num_threads(least);
}
#endif

void pcc_mpi_start(int *rank, int *ranks) {
#ifndef PCC_SIMULATED
  if (omp_get_max_threads && omp_set_num_threads && omp_set_dynamic)
    start_with_threads();
  else
    MPI_Init(0, 0);
#endif
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, ranks);
}

void pcc_mpi_finish(void) {
  if (inbox.bits)
    MPI_Request_free(&inbox.request);
#ifndef PCC_SIMULATED
  MPI_Finalize();
#endif
}

uint64_t pcc_mpi_send(const void *data, int bytes, int peer, int tag) {
  handle sent = {.bits = 0};
  MPI_Isend(data, bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &sent.request);
  return sent.bits;
}

/* A negative peer is any rank. */
uint64_t pcc_mpi_receive(void *data, int bytes, int peer, int tag) {
  handle posted = {.bits = 0};
  MPI_Irecv(data, bytes, MPI_BYTE, peer < 0 ? MPI_ANY_SOURCE : peer, tag, MPI_COMM_WORLD, &posted.request);
  return posted.bits;
}

/* The size, sender and tag of a message that has arrived and that no receive expects; else -1. */
int pcc_mpi_probe(int *peer, int *tag) {
  MPI_Status status;
  int found, bytes;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
  if (!found)
    return -1;
  MPI_Get_count(&status, MPI_BYTE, &bytes);
  *peer = status.MPI_SOURCE;
  *tag = status.MPI_TAG;
  return bytes;
}

/* Asks that a receive end without its message. It must still be tested. */
void pcc_mpi_cancel(uint64_t bits) {
  handle posted = {.bits = bits};
  MPI_Cancel(&posted.request);
}

/* Once this has returned true, the request is gone. */
int pcc_mpi_test(uint64_t bits) {
  handle pending = {.bits = bits};
  int done;
  MPI_Test(&pending.request, &done, MPI_STATUS_IGNORE);
  return done;
}

/* As pcc_mpi_test, for a request that the rank has nothing to do but wait for. A simulation must block, since
 * its clock does not run while a rank polls. */
int pcc_mpi_await(uint64_t bits) {
#ifdef PCC_SIMULATED
  handle pending = {.bits = bits};
  return MPI_Wait(&pending.request, MPI_STATUS_IGNORE) == MPI_SUCCESS;
#else
  return pcc_mpi_test(bits);
#endif
}

/* The letters of hand-written code have a communicator to themselves, since their tags are the program's. */
static MPI_Comm letters;

void pcc_mpi_open_letters(void) { MPI_Comm_dup(MPI_COMM_WORLD, &letters); }

uint64_t pcc_mpi_send_letter(const void *data, int bytes, int peer, int tag) {
  handle sent = {.bits = 0};
  MPI_Isend(data, bytes, MPI_BYTE, peer, tag, letters, &sent.request);
  return sent.bits;
}

/* Every call must give the same buffer. */
uint64_t pcc_mpi_receive_letter(void *data, int bytes) {
  if (!inbox.bits)
    MPI_Recv_init(data, bytes, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, letters, &inbox.request);
  MPI_Start(&inbox.request);
  return inbox.bits;
}

/* As pcc_mpi_test, but gives the size, sender and tag of the letter; else -1. */
int pcc_mpi_test_letter(uint64_t bits, int *peer, int *tag) {
  handle pending = {.bits = bits};
  MPI_Status status;
  int done, bytes;
  MPI_Test(&pending.request, &done, &status);
  if (!done)
    return -1;
  MPI_Get_count(&status, MPI_BYTE, &bytes);
  *peer = status.MPI_SOURCE;
  *tag = status.MPI_TAG;
  return bytes;
}

/* Opens a file for this rank alone, or gives null. A simulation's MPI-IO would touch no real file. */
MPI_File pcc_mpi_open(const char *path, int reads, int writes) {
#ifndef PCC_SIMULATED
  MPI_File file;
  int mode = !writes ? MPI_MODE_RDONLY : !reads ? MPI_MODE_WRONLY : MPI_MODE_RDWR;
  if (MPI_File_open(MPI_COMM_SELF, path, mode, MPI_INFO_NULL, &file) == MPI_SUCCESS)
    return file;
#endif
  return 0;
}

/* The bytes that a read or write has moved, or -1. */
static int moved(int outcome, const MPI_Status *status) {
  int bytes = -1;
  if (outcome == MPI_SUCCESS)
    MPI_Get_count(status, MPI_BYTE, &bytes);
  return bytes;
}

int pcc_mpi_read(MPI_File file, int64_t offset, void *data, int bytes) {
  MPI_Status status;
  return moved(MPI_File_read_at(file, offset, data, bytes, MPI_BYTE, &status), &status);
}

int pcc_mpi_write(MPI_File file, int64_t offset, const void *data, int bytes) {
  MPI_Status status;
  return moved(MPI_File_write_at(file, offset, data, bytes, MPI_BYTE, &status), &status);
}

int pcc_mpi_close(MPI_File file) { return MPI_File_close(&file) == MPI_SUCCESS; }

int64_t pcc_write(int file, const void *data, int64_t bytes);

/* Rust cannot define a function with variable arguments. */
int64_t pcc_printf(int file, const char *format, ...) {
  va_list values, again;
  va_start(values, format);
  va_copy(again, values);
  int64_t length = vsnprintf(0, 0, format, values);
  char *text = malloc(length + 1);
  if (text)
    vsnprintf(text, length + 1, format, again);
  va_end(again);
  va_end(values);
  length = pcc_write(file, text, length);
  free(text);
  return length;
}

/* Arithmetic on the reals that Rust lacks: long double, and else IEEE quadruple precision. Operations:
 * 0 sets *a to n, 1 adds *b to it, 2 subtracts, 3 multiplies, 4 only compares. Returns whether *a < *b. */
#define WIDE_ARITHMETIC(name, type)                                                                          \
  int name(int operation, void *a, const void *b, double n) {                                                \
    type x, y;                                                                                               \
    __builtin_memcpy(&x, a, sizeof x);                                                                       \
    __builtin_memcpy(&y, b, sizeof y);                                                                       \
    if (operation == 4)                                                                                      \
      return x < y;                                                                                          \
    x = operation == 0 ? n : operation == 1 ? x + y : operation == 2 ? x - y : x * y;                        \
    __builtin_memcpy(a, &x, sizeof x);                                                                       \
    return 0;                                                                                                \
  }

WIDE_ARITHMETIC(pcc_long_double, long double)
#ifdef __SIZEOF_FLOAT128__
WIDE_ARITHMETIC(pcc_quadruple, __float128)
#else
WIDE_ARITHMETIC(pcc_quadruple, long double)
#endif
