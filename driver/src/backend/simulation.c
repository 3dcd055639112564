/* Lets a program that expects a process of its own run as one of SMPI's ranks, which share a process. Inside
 * the rank's copy of the program, these functions take the place of the libraries'. It decides nothing. */
#include <mpi.h>
#include <stdint.h>
#include <string.h>
#undef exit
#undef gettimeofday
#undef clock_gettime

/* It yields to a function of the program's own. */
#define REPLACES __attribute__((weak, visibility("hidden")))

int pcc_program(int, char **, char **);
void __cxa_finalize(void *);
extern void *__dso_handle;

/* ---- The C library's variables, which are put back whenever another rank may have run ---- */

static struct {
  FILE *in, *out, *err;
  int option;
} own;

REPLACES void __cyg_profile_func_enter(void *function, void *caller) {
  own.in = stdin, own.out = stdout, own.err = stderr, own.option = optind;
}

REPLACES void __cyg_profile_func_exit(void *function, void *caller) {
  stdin = own.in, stdout = own.out, stderr = own.err, optind = own.option;
}

#define SWITCHING(call) (__cyg_profile_func_enter(0, 0), (call), __cyg_profile_func_exit(0, 0))

/* ---- Its hidden state ---- */

static struct random_data random_state;
static struct drand48_data drand48_state;
static char *token_state;

static void seed_random(unsigned seed) {
  static int32_t table[32];
  initstate_r(seed, (char *)table, sizeof table, &random_state);
}
static long draw_random(void) {
  int32_t value;
  if (!random_state.state)
    seed_random(1);
  random_r(&random_state, &value);
  return value;
}
REPLACES void srandom(unsigned seed) { seed_random(seed); }
REPLACES void srand(unsigned seed) { seed_random(seed); }
REPLACES long random(void) { return draw_random(); }
REPLACES int rand(void) { return draw_random(); }
REPLACES void srand48(long seed) { srand48_r(seed, &drand48_state); }
#define DRAWS(type, name)                                                                                    \
  REPLACES type name(void) {                                                                                 \
    type value;                                                                                              \
    name##_r(&drand48_state, &value);                                                                        \
    return value;                                                                                            \
  }
DRAWS(double, drand48)
DRAWS(long, lrand48)
DRAWS(long, mrand48)
REPLACES char *strtok(char *text, const char *separators) { return strtok_r(text, separators, &token_state); }

/* The runtime would save the one state of all ranks, and silence the descriptors of all. */
REPLACES char *initstate(unsigned seed, char *state, size_t size) { return state; }
REPLACES char *setstate(char *state) { return state; }
REPLACES int dup2(int from, int to) { return to; }

/* ---- Simulated time ---- */

static double now(void) {
  double seconds;
  SWITCHING(seconds = MPI_Wtime());
  return seconds;
}

REPLACES int clock_gettime(clockid_t clock, struct timespec *time) {
  double seconds = now();
  time->tv_sec = seconds, time->tv_nsec = (seconds - time->tv_sec) * 1e9;
  return 0;
}
REPLACES int gettimeofday(struct timeval *time, void *zone) {
  double seconds = now();
  time->tv_sec = seconds, time->tv_usec = (seconds - time->tv_sec) * 1e6;
  return 0;
}
REPLACES clock_t clock(void) { return now() * CLOCKS_PER_SEC; }
#define FORTRAN_CLOCKS(kind, real, integer, rate, most)                                                      \
  REPLACES void _gfortran_cpu_time_##kind(real *time) { *time = now(); }                                     \
  REPLACES void _gfortran_system_clock_##kind(integer *count, integer *per_second, integer *greatest) {      \
    count && (*count = now() * rate), per_second && (*per_second = rate), greatest && (*greatest = most);    \
  }
FORTRAN_CLOCKS(4, float, int32_t, 1e3, INT32_MAX)
FORTRAN_CLOCKS(8, double, int64_t, 1e9, INT64_MAX)

/* Each poll costs the simulator work. They thin out once the program has ended, when time no longer counts.
 */
static int has_ended;
REPLACES int sched_yield(void) {
  static useconds_t nap = 20;
  nap *= has_ended && nap < 1000000 ? 2 : 1;
  SWITCHING(smpi_usleep(nap));
  return 0;
}

/* ---- The start and the end of a rank ---- */

static double start;
static int rank;
static void (*last_handler)(int, void *);

REPLACES int on_exit(void (*handler)(int, void *), void *argument) {
  last_handler = handler;
  return 0;
}

REPLACES void _exit(int status) {
  fflush(stdout);
  MPI_Finalize();
  smpi_exit(0);
}

static _Noreturn void end(int status) {
  double seconds, latest;
  FILE *result;
  __cxa_finalize(&__dso_handle);
  seconds = now() - start, has_ended = 1;
  SWITCHING(MPI_Reduce(&seconds, &latest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD));
  if (last_handler)
    last_handler(0, 0);
  if (rank == 0 && (result = fopen(getenv("PCC_SIMULATION_RESULT"), "w"))) {
    fprintf(result, "%.9f %d\n", latest, status);
    fclose(result);
  }
  _exit(0);
}

REPLACES void exit(int status) { end(status); }
REPLACES void _gfortran_stop_string(void) { end(0); }
REPLACES void _gfortran_stop_numeric(int status) { end(status); }
REPLACES void _gfortran_exit_i4(int *status) { end(status ? *status : 0); }

__attribute__((visibility("default"))) int main(int count, char **arguments) {
  /* No rank gets past this barrier before all have seen the variables as the process had them. */
  SWITCHING((MPI_Init(0, 0), MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Barrier(MPI_COMM_WORLD)));
  optind = 1;
  if (rank != 0)
    stdout = stderr = fopen("/dev/null", "w");
  start = now();
  end(pcc_program(count, arguments, environ));
}
