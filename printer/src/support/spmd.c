/* ---- MPI support, written by pcc. The program itself follows. ----
 *
 * Every rank runs the whole program, and a divided loop gives each rank one block of its iterations. A
 * distributed array keeps its shape and subscripts. It is a row of planes along its outermost dimension, each
 * of which lies at a cell. Numbered sets of blocks give each cell an owner, whose copy is always valid. */
#include <errno.h>
#include <mpi.h>
#include <stdio.h>

/* Other headers would bring hundreds of names that the program may use for itself. */
void *calloc(size_t, size_t), free(void *), exit(int), srand(unsigned);
int atexit(void (*)(void));
long labs(long);

#define SPMD_FAR ((1L << 61) - 1)
#define SPMD_INT_MAX 0x7fffffff
/* The operations that dividing a loop must save, if it is to cut its blocks. */
#define SPMD_LEAST_GAIN 16000.0

/* Cells that are shared out evenly. The outer ranks also own all cells beyond them. Until blocks are cut they
 * have no cells, and every rank computes everything. */
struct spmd_blocks {
    long first, cells;
};

$extern struct spmd_job {
    MPI_Comm comm;
    int rank, ranks;
    struct spmd_blocks blocks[256];
    /* The current loop: its blocks, its lowest cell, and the cell of index 0. */
    struct spmd_blocks cut;
    long low, shift, step, trips;
    /* The rank that had the last minimum or maximum. */
    int winner;
} spmd_job;

static void spmd_connect(MPI_Comm comm)
{
    spmd_job.comm = comm;
    MPI_Comm_rank(comm, &spmd_job.rank);
    MPI_Comm_size(comm, &spmd_job.ranks);
}

/* No rank may end the job before rank 0 has written its output. */
static void spmd_finish(void)
{
    fflush(NULL);
    MPI_Barrier(spmd_job.comm);
    MPI_Finalize();
}

char *getenv(const char *);
int atoi(const char *), setenv(const char *, const char *, int);
/* Within one host, Open MPI need not spend its first moments probing for networks and devices. */
static void spmd_init(void)
{
    const char *here = getenv("OMPI_COMM_WORLD_LOCAL_SIZE"), *all = getenv("OMPI_COMM_WORLD_SIZE");
    if (here && all && atoi(here) == atoi(all)) {
        setenv("OMPI_MCA_pml", "ob1", 0);
        setenv("HWLOC_COMPONENTS", "-gl,-opencl,-pci,-linuxio", 0);
    }
    MPI_Init(NULL, NULL);
    spmd_connect(MPI_COMM_WORLD);
}

/* Starts MPI, which may draw random numbers and set errno. Only rank 0's output is kept. */
static void spmd_start(void)
{
    spmd_init();
    atexit(spmd_finish);
    if (spmd_job.rank != 0 && !(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr)))
        MPI_Abort(spmd_job.comm, 3);
    srand(1);
    errno = 0;
}

/* Lets rank 0 alone run the program. */
static void spmd_start_alone(void)
{
    spmd_init();
    MPI_Finalize();
    if (spmd_job.rank != 0)
        exit(0);
    srand(1);
    errno = 0;
}

/* Joins the job of pcc's runtime, which does without MPI on one rank. */
static void spmd_join(void)
{
    int has_started, has_ended;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    spmd_job.ranks = 1;
    if (has_started && !has_ended) {
        MPI_Comm_dup(MPI_COMM_WORLD, &spmd_job.comm);
        spmd_connect(spmd_job.comm);
    }
}

static void spmd_wait_to_abort(int number)
{
    (void)number;
    for (double end = MPI_Wtime() + 4; MPI_Wtime() < end;)
        continue;
}

void (*signal(int, void (*)(int)))(int);
/* All ranks fail an assertion together, and rank 0 must have time to say so. */
static void spmd_let_root_abort_first(void)
{
    signal(6 /* SIGABRT */, spmd_job.rank == 0 ? NULL : spmd_wait_to_abort);
}

static int spmd_root(void)
{
    return spmd_job.rank == 0;
}

static void spmd_barrier(void)
{
    MPI_Barrier(spmd_job.comm);
}

static long spmd_min(long one, long other)
{
    return one < other ? one : other;
}

static long spmd_max(long one, long other)
{
    return one > other ? one : other;
}

static long spmd_floor(long dividend, long divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

/* Zero-filled memory that the job cannot do without. */
static void *spmd_scratch(long bytes)
{
    void *memory = calloc(1, bytes + 1);
    if (!memory)
        MPI_Abort(spmd_job.comm, 3);
    return memory;
}

/* The first cell that a rank owns. */
static long spmd_edge(struct spmd_blocks blocks, int rank)
{
    if (rank == 0 || rank == spmd_job.ranks)
        return rank == 0 ? -SPMD_FAR : SPMD_FAR;
    return blocks.first + (blocks.cells * rank + spmd_job.ranks - 1) / spmd_job.ranks;
}

static int spmd_owner(struct spmd_blocks blocks, long cell)
{
    if (cell - blocks.first >= blocks.cells)
        return spmd_job.ranks - 1;
    return (int)(spmd_max(cell - blocks.first, 0) * spmd_job.ranks / blocks.cells);
}

/* Starts a loop whose iteration i lies at cell i + shift. The first loop with enough work in an iteration cuts
 * its blocks, which then stay. Blocks 0 are cut anew each time. Work of -1 is always enough. */
static void spmd_divide(int number, long first, long last, long step, long shift, double work)
{
    struct spmd_blocks none = {0, 0}, *blocks = &spmd_job.blocks[number];
    long trips = spmd_max((last - first + step) / step, 0);
    double gain = work * trips * (spmd_job.ranks - 1) / spmd_job.ranks;
    spmd_job.low = (step > 0 ? first : first + (trips - 1) * step) + shift;
    spmd_job.shift = shift;
    spmd_job.step = step;
    spmd_job.trips = trips;
    if (number == 0)
        *blocks = none;
    if (!blocks->cells && trips > 0 && spmd_job.ranks > 1 && (work == -1 || gain >= SPMD_LEAST_GAIN)) {
        blocks->first = spmd_job.low;
        blocks->cells = (trips - 1) * labs(step) + 1;
    }
    spmd_job.cut = trips > 0 ? *blocks : none;
}

/* Whether a loop of so many trips gives each rank enough planes for its fused version to pay. */
static int spmd_in_slabs(int number, long planes, long least)
{
    return planes / (spmd_job.blocks[number].cells ? spmd_job.ranks : 1) >= least;
}

/* Ranks lay out their storage differently, and must agree on a test of it. */
static int spmd_everywhere(int holds)
{
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_INT, MPI_LAND, spmd_job.comm);
    return holds;
}

/* Starts code that the owner of one cell runs. */
static void spmd_delegate(int number, long cell)
{
    spmd_job.cut = spmd_job.blocks[number];
    spmd_job.low = cell;
    spmd_job.shift = 0;
    spmd_job.step = spmd_job.trips = 1;
}

/* Every rank runs all of a loop that writes one of these arrays and uses the other, if they are the same. */
static void spmd_keep_whole_if_same(const void *one, const void *other)
{
    if (one == other)
        spmd_job.cut.cells = 0;
}

/* How many iterations lie below a rank's block, or, with `above`, below the next one. */
static long spmd_below(int rank, int above)
{
    long step = labs(spmd_job.step);
    if (!spmd_job.cut.cells)
        return above ? spmd_job.trips : 0;
    long cells = spmd_edge(spmd_job.cut, rank + above) - spmd_job.low;
    return spmd_min(spmd_max(cells + step - 1, 0) / step, spmd_job.trips);
}

static int spmd_has_trips(int rank)
{
    return spmd_below(rank, 0) < spmd_below(rank, 1);
}

/* The lowest or the highest cell of a rank's iterations. */
static long spmd_cell(int rank, int highest)
{
    return spmd_job.low + (spmd_below(rank, highest) - highest) * labs(spmd_job.step);
}

/* The first index of this rank's block. An empty block runs from 1 up to 0, or from 0 down to 1. */
static long spmd_first(void)
{
    int is_down = spmd_job.step < 0;
    return spmd_has_trips(spmd_job.rank) ? spmd_cell(spmd_job.rank, is_down) - spmd_job.shift : !is_down;
}

static long spmd_last(void)
{
    int is_down = spmd_job.step < 0;
    return spmd_has_trips(spmd_job.rank) ? spmd_cell(spmd_job.rank, !is_down) - spmd_job.shift : is_down;
}

/* The value that the whole loop leaves in its index. */
static long spmd_after(void)
{
    return spmd_job.low - spmd_job.shift + (spmd_job.step > 0 ? spmd_job.trips : 1) * spmd_job.step;
}

/* The iterations before this rank's block. */
static long spmd_skipped(void)
{
    return spmd_job.step > 0 ? spmd_below(spmd_job.rank, 0) : spmd_job.trips - spmd_below(spmd_job.rank, 1);
}

/* The iterations after this rank's block. */
static long spmd_remaining(void)
{
    return spmd_job.step < 0 ? spmd_below(spmd_job.rank, 0) : spmd_job.trips - spmd_below(spmd_job.rank, 1);
}

static int spmd_is_mine(void)
{
    return spmd_has_trips(spmd_job.rank);
}

/* The rank of the loop's first or last iteration. */
static int spmd_end_rank(int last)
{
    long span = (spmd_job.trips - 1) * labs(spmd_job.step);
    return spmd_owner(spmd_job.cut, spmd_job.low + (last == (spmd_job.step > 0) ? span : 0));
}

/* Whether another rank has the first iteration, and so counts the value from before the loop. */
static int spmd_follows(void)
{
    return spmd_job.cut.cells && spmd_job.rank != spmd_end_rank(0);
}

/* The rank whose block comes at this position in the loop. */
static int spmd_in_order(int position)
{
    return spmd_job.step > 0 ? position : spmd_job.ranks - 1 - position;
}

/* MPI promises no order of reduction, so every rank adds up all ranks' values for itself. */
static $type spmd_sum_$name($type value)
{
    if (!spmd_job.cut.cells)
        return value;
    $type all[spmd_job.ranks], sum;
    MPI_Allgather(&value, 1, $mpi, all, 1, $mpi, spmd_job.comm);
    sum = all[spmd_in_order(0)];
    for (int position = 1; position < spmd_job.ranks; position++)
        sum += all[spmd_in_order(position)];
    return sum;
}

static $type spmd_product_$name($type value)
{
    if (!spmd_job.cut.cells)
        return value;
    $type all[spmd_job.ranks], product;
    MPI_Allgather(&value, 1, $mpi, all, 1, $mpi, spmd_job.comm);
    product = all[spmd_in_order(0)];
    for (int position = 1; position < spmd_job.ranks; position++)
        product *= all[spmd_in_order(position)];
    return product;
}

/* The least or greatest of the ranks' values. A tie goes to the earliest block. */
static $type spmd_extreme_$name($type value, MPI_Op op)
{
    if (!spmd_job.cut.cells)
        return value;
    $type all[spmd_job.ranks];
    MPI_Allgather(&value, 1, $mpi, all, 1, $mpi, spmd_job.comm);
    spmd_job.winner = spmd_in_order(0);
    for (int position = 1; position < spmd_job.ranks; position++) {
        $type best = all[spmd_job.winner], next = all[spmd_in_order(position)];
        if (best != best || (op == MPI_MAX ? next > best : next < best))
            spmd_job.winner = spmd_in_order(position);
    }
    return all[spmd_job.winner];
}

double strtod(const char *, char **);
/* Before `m = m > x ? m : x`, which drops a NaN for the next value: later blocks start from one. */
static $type spmd_forget_$name($type value)
{
    return spmd_follows() ? ($type)strtod("nan", NULL) : value;
}

/* After such a loop. A block that has met a NaN forgets the blocks before it. */
static $type spmd_forgetful_$name($type value, long has_met_nan, MPI_Op op)
{
    if (!spmd_job.cut.cells)
        return value;
    $type mine[2] = {value, has_met_nan}, all[spmd_job.ranks][2];
    MPI_Allgather(mine, 2, $mpi, all, 2, $mpi, spmd_job.comm);
    value = all[spmd_end_rank(0)][0];
    for (int position = 0; position < spmd_job.ranks; position++) {
        $type *next = all[spmd_in_order(position)];
        int is_unset = next[0] != next[0];
        int stays = !next[1] && (is_unset || (op == MPI_MAX ? value > next[0] : value < next[0]));
        if (spmd_has_trips(spmd_in_order(position)) && !stays)
            value = next[0];
    }
    return value;
}

/* The value on the rank that had the last minimum or maximum. */
static $type spmd_from_winner_$name($type value)
{
    if (spmd_job.cut.cells)
        MPI_Bcast(&value, 1, $mpi, spmd_job.winner, spmd_job.comm);
    return value;
}

/* The value on the rank of the last iteration. */
static $type spmd_from_last_$name($type value)
{
    if (spmd_job.cut.cells)
        MPI_Bcast(&value, 1, $mpi, spmd_end_rank(1), spmd_job.comm);
    return value;
}

/* Waits for the value that the block before this one leaves. */
static $type spmd_take_over_$name($type value)
{
    int position = spmd_in_order(spmd_job.rank);
    if (spmd_job.cut.cells && position > 0)
        MPI_Recv(&value, 1, $mpi, spmd_in_order(position - 1), 3, spmd_job.comm, MPI_STATUS_IGNORE);
    return value;
}

static void spmd_hand_on_$name($type value)
{
    int position = spmd_in_order(spmd_job.rank);
    if (spmd_job.cut.cells && position < spmd_job.ranks - 1)
        MPI_Send(&value, 1, $mpi, spmd_in_order(position + 1), 3, spmd_job.comm);
}

/* For operations that give the same result in any order. */
static void spmd_allreduce_array_$name($type *values, long count, MPI_Op op)
{
    if (spmd_job.cut.cells && count > 0)
        MPI_Allreduce(MPI_IN_PLACE, values, (int)count, $mpi, op, spmd_job.comm);
}

static $type spmd_allreduce_$name($type value, MPI_Op op)
{
    spmd_allreduce_array_$name(&value, 1, op);
    return value;
}

/* For operations that round: rank 0 combines, so that all ranks get the same bits. */
static void spmd_reduce_array_$name($type *values, long count, MPI_Op op)
{
    if (spmd_job.cut.cells && count > 0) {
        MPI_Reduce(spmd_root() ? MPI_IN_PLACE : values, values, (int)count, $mpi, op, 0, spmd_job.comm);
        MPI_Bcast(values, (int)count, $mpi, 0, spmd_job.comm);
    }
}

static void spmd_fill_$name($type *values, long count, int value)
{
    for (long at = 0; at < count; at++)
        values[at] = value;
}

/* Gives every rank these bytes of rank 0's. */
static void spmd_bcast(void *data, long bytes)
{
    int error = errno;
    for (long at = 0; at < bytes; at += SPMD_INT_MAX)
        MPI_Bcast((char *)data + at, (int)spmd_min(bytes - at, SPMD_INT_MAX), MPI_BYTE, 0, spmd_job.comm);
    errno = error;
}

/* Gives every rank the result of a call that rank 0 has made, and its errno. */
static long spmd_answer(long result)
{
    long message[2] = {result, errno};
    spmd_bcast(message, sizeof message);
    errno = (int)message[1];
    return message[0];
}

/* The size of what a conversion of scanf stores, from its size letters and its last letter; 0 for a string. */
static long spmd_field_bytes(const char *size, char conversion, long width)
{
    switch (conversion) {
    case 's': case '[':
        return 0;
    case 'c':
        return width ? width : 1;
    case 'd': case 'i': case 'o': case 'u': case 'x': case 'X': case 'n':
        if (size[0] == 'h')
            return size[1] == 'h' ? sizeof(char) : sizeof(short);
        return size[0] == conversion ? sizeof(int) : sizeof(long);
    default:
        return size[0] == 'L' ? sizeof(long double) : size[0] == 'l' ? sizeof(double) : sizeof(float);
    }
}

#include <stdarg.h>
/* Rank 0 reads, and the others get the fields that it has stored. */
static int spmd_fscanf(FILE *stream, const char *format, ...)
{
    va_list fields;
    va_start(fields, format);
    int result = (int)spmd_answer(spmd_root() ? vfscanf(stream, format, fields) : 0);
    va_end(fields);
    va_start(fields, format);
    for (int left = result; *format;) {
        if (*format++ != '%')
            continue;
        int is_stored = *format != '*';
        long width = 0;
        for (format += !is_stored; *format >= '0' && *format <= '9'; format++)
            width = 10 * width + *format - '0';
        const char *size = format;
        while (*format == 'h' || *format == 'l' || *format == 'L' || *format == 'j' || *format == 'z' || *format == 't')
            format++;
        char conversion = *format++;
        if (conversion == '[')
            for (format += 1 + (*format == '^'); *format++ != ']';)
                continue;
        if (!is_stored || conversion == '%')
            continue;
        if (conversion != 'n' && left-- <= 0)
            break;
        char *field = va_arg(fields, char *);
        long bytes = spmd_field_bytes(size, conversion, width), length = 0;
        while (!bytes && spmd_root() && field[length])
            length++;
        spmd_bcast(field, bytes ? bytes : spmd_answer(length) + 1);
    }
    va_end(fields);
    return result;
}

#define spmd_scanf(...) spmd_fscanf(stdin, __VA_ARGS__)

static char *spmd_fgets(char *line, int size, FILE *stream)
{
    if (!spmd_answer(spmd_root() && fgets(line, size, stream)))
        return NULL;
    long length = 0;
    while (spmd_root() && length < size - 1 && line[length++] != '\n')
        continue;
    spmd_bcast(line, spmd_answer(length) + 1);
    return line;
}

static size_t spmd_fread(void *items, size_t size, size_t count, FILE *stream)
{
    count = spmd_answer(spmd_root() ? fread(items, size, count, stream) : 0);
    spmd_bcast(items, size * count);
    return count;
}

/* Rank 0 has the file, and the others a stream that discards their output. */
static FILE *spmd_fopen(const char *path, const char *mode)
{
    FILE *stream = spmd_root() ? fopen(path, mode) : NULL;
    if (spmd_answer(stream != NULL) && !spmd_root() && !(stream = fopen("/dev/null", *mode == 'r' ? mode : "w")))
        MPI_Abort(spmd_job.comm, 3);
    return stream;
}

static int spmd_fclose(FILE *stream)
{
    return (int)spmd_answer(fclose(stream));
}

static int spmd_feof(FILE *stream)
{
    return (int)spmd_answer(feof(stream));
}

static int spmd_ferror(FILE *stream)
{
    return (int)spmd_answer(ferror(stream));
}

static long spmd_ftell(FILE *stream)
{
    return spmd_answer(ftell(stream));
}

static int spmd_fseek(FILE *stream, long offset, int whence)
{
    return (int)spmd_answer(fseek(stream, offset, whence));
}

static int spmd_remove(const char *path)
{
    return (int)spmd_answer(spmd_root() ? remove(path) : 0);
}

static int spmd_rename(const char *from, const char *to)
{
    return (int)spmd_answer(spmd_root() ? rename(from, to) : 0);
}

int system(const char *);
static int spmd_system(const char *command)
{
    return (int)spmd_answer(spmd_root() ? system(command) : 0);
}

#include <time.h>
/* Every rank gets rank 0's time, which it reads once all have arrived. */
static time_t spmd_time(time_t *copy)
{
    spmd_barrier();
    time_t now = spmd_answer(time(NULL));
    return copy ? *copy = now : now;
}

#include <time.h>
static clock_t spmd_clock(void)
{
    spmd_barrier();
    return spmd_answer(clock());
}

#include <time.h>
static int spmd_clock_gettime(clockid_t id, struct timespec *now)
{
    spmd_barrier();
    int result = (int)spmd_answer(clock_gettime(id, now));
    spmd_bcast(now, sizeof *now);
    return result;
}

#include <sys/time.h>
static int spmd_gettimeofday(struct timeval *now, void *zone)
{
    spmd_barrier();
    int result = (int)spmd_answer(gettimeofday(now, zone));
    spmd_bcast(now, sizeof *now);
    return result;
}

/* Zero-filled, so that ranks cannot disagree about what the program has not set. */
static void *spmd_malloc(size_t bytes)
{
    return calloc(1, bytes);
}

/* The sizes of distributed arrays that are reached through pointers, hashed by address. */
$extern struct spmd_measure {
    const void *array;
    long bytes;
    struct spmd_measure *next;
} *spmd_measures[1021];

static struct spmd_measure *spmd_measure_of(const void *array)
{
    struct spmd_measure **link = &spmd_measures[(size_t)array % 1021];
    while (*link && (*link)->array != array)
        link = &(*link)->next;
    if (!*link) {
        *link = spmd_scratch(sizeof **link);
        (*link)->array = array;
    }
    return *link;
}

static void spmd_note_size(const void *array, long bytes)
{
    spmd_measure_of(array)->bytes = array ? bytes : 0;
}

static void *spmd_calloc_sized(size_t count, size_t size)
{
    void *array = calloc(count, size);
    spmd_note_size(array, count * size);
    return array;
}

static void *spmd_malloc_sized(size_t bytes)
{
    return spmd_calloc_sized(1, bytes);
}

static long spmd_size_of(const void *array)
{
    return spmd_measure_of(array)->bytes;
}

/* For each numbered family of arrays, how often loops have written it and the bytes in a plane. For each
 * numbered transfer, the changes that it has seen. */
$extern long spmd_changes[256], spmd_planes[256], spmd_seen[256];

static void spmd_change(int family, long plane)
{
    spmd_changes[family]++;
    spmd_planes[family] = plane;
}

static long spmd_plane_of(int family)
{
    return spmd_planes[family];
}

static int spmd_has_changed(int family, int transfer)
{
    long seen = spmd_seen[transfer];
    spmd_seen[transfer] = spmd_changes[family];
    return seen != spmd_changes[family];
}

/* Plane p of an array of this size lies at cell p + origin of these blocks. */
struct spmd_layout {
    int blocks;
    long origin, bytes;
};
static struct spmd_layout spmd_layout(int blocks, long origin, long bytes)
{
    return (struct spmd_layout){blocks, origin, bytes};
}

/* Steps of `stride` bytes. The first axis of a box counts cells, and the others count from 0. */
struct spmd_axis {
    int is_given, moves;
    long stride, first, last, period;
};

static struct spmd_axis spmd_range(long stride, long first, long last)
{
    return (struct spmd_axis){1, 0, stride, first, last, 0};
}

static struct spmd_axis spmd_all(long stride)
{
    return spmd_range(stride, -SPMD_FAR, SPMD_FAR);
}

/* For the iteration at cell c, the steps from c + first to c + last. */
static struct spmd_axis spmd_along(long stride, long first, long last)
{
    return (struct spmd_axis){1, 1, stride, first, last, 0};
}

/* The same, in an array that repeats after so many planes. */
static struct spmd_axis spmd_wrapped(long stride, long first, long last, long period)
{
    return (struct spmd_axis){1, 1, stride, first, last, labs(period)};
}

/* What the first few ranks read of an array: planes, rows within a plane, and a run within a row. */
struct spmd_box {
    char *array;
    struct spmd_layout layout;
    struct spmd_axis planes, rows, run;
    int readers;
};

/* A box that runs over its planes' ends, or fills most of them, is widened. */
static struct spmd_box spmd_box(const void *array, struct spmd_layout layout, const struct spmd_axis axes[3])
{
    struct spmd_axis planes = axes[0], rows = axes[1], run = axes[2];
    long plane = planes.stride;
    rows = rows.is_given ? rows : spmd_range(plane, 0, 0);
    run = run.is_given ? run : spmd_range(rows.stride, 0, 0);
    int is_fixed = !rows.moves && !run.moves;
    if (plane <= 0 || (is_fixed && (rows.first > rows.last || run.first > run.last)))
        return (struct spmd_box){(char *)array, layout, spmd_range(1, 1, 0), rows, run, 0};
    int is_inside = rows.stride > 0 && rows.first >= 0 && (rows.last + 1) * rows.stride <= plane &&
                    run.stride > 0 && run.first >= 0 && (run.last + 1) * run.stride <= rows.stride;
    if (is_fixed && !is_inside) {
        long from = spmd_min(rows.first * rows.stride, rows.last * rows.stride) + run.first * run.stride;
        long to = spmd_max(rows.first * rows.stride, rows.last * rows.stride) + (run.last + 1) * run.stride - 1;
        long before = spmd_floor(from, plane), after = spmd_floor(to, plane);
        planes.first += before;
        planes.last += after;
        rows = spmd_range(plane, 0, 0);
        run = before == after ? spmd_range(1, from - before * plane, to - before * plane) : rows;
    }
    long wanted = (rows.last - rows.first + 1) * (run.last - run.first + 1) * run.stride;
    if (is_fixed && wanted + wanted / 8 >= plane)
        rows = run = spmd_range(plane, 0, 0);
    return (struct spmd_box){(char *)array, layout, planes, rows, run, spmd_job.ranks};
}

/* An axis for the iterations of one rank, cut off at two steps. */
static struct spmd_axis spmd_clipped(struct spmd_axis axis, int reader, long least, long greatest)
{
    if (axis.moves && !spmd_has_trips(reader))
        return spmd_range(axis.stride, 1, 0);
    long first = axis.first + (axis.moves ? spmd_cell(reader, 0) : 0);
    long last = axis.last + (axis.moves ? spmd_cell(reader, 1) : 0);
    return spmd_range(axis.stride, spmd_max(first, least), spmd_min(last, greatest));
}

/* What one rank reads of another's planes, or with an owner of -1 of all. Planes then count from 0, and the run
 * in bytes. An empty part has no readers. */
static struct spmd_box spmd_part(struct spmd_box box, int reader, int owner)
{
    if (reader >= box.readers || box.rows.stride <= 0 || box.run.stride <= 0) {
        box.readers = 0;
        return box;
    }
    struct spmd_blocks blocks = spmd_job.blocks[box.layout.blocks];
    long origin = box.layout.origin, end = origin + (box.layout.bytes + box.planes.stride - 1) / box.planes.stride;
    long least = owner < 0 ? origin : spmd_max(spmd_edge(blocks, owner), origin);
    long beyond = owner < 0 ? end : spmd_min(spmd_edge(blocks, owner + 1), end);
    box.planes = spmd_clipped(box.planes, reader, least, beyond - 1);
    box.planes = spmd_range(box.planes.stride, box.planes.first - origin, box.planes.last - origin);
    box.rows = spmd_clipped(box.rows, reader, 0, box.planes.stride / box.rows.stride - 1);
    box.run = spmd_clipped(box.run, reader, 0, box.rows.stride / box.run.stride - 1);
    box.run = spmd_range(1, box.run.first * box.run.stride, (box.run.last + 1) * box.run.stride - 1);
    box.readers = box.planes.first <= box.planes.last && box.rows.first <= box.rows.last && box.run.first <= box.run.last;
    return box;
}

static long spmd_steps(struct spmd_axis axis)
{
    return spmd_max(axis.last - axis.first + 1, 0);
}

static long spmd_bytes_in(struct spmd_box part)
{
    return part.readers ? spmd_steps(part.planes) * spmd_steps(part.rows) * spmd_steps(part.run) : 0;
}

static char *spmd_start_of(struct spmd_box part)
{
    return part.array + part.planes.first * part.planes.stride + part.rows.first * part.rows.stride + part.run.first;
}

static int spmd_is_one_piece(struct spmd_box part)
{
    long span = (spmd_steps(part.planes) - 1) * part.planes.stride + (spmd_steps(part.rows) - 1) * part.rows.stride;
    return span + spmd_steps(part.run) == spmd_bytes_in(part);
}

/* The type of one plane of a part. The caller frees it. */
static MPI_Datatype spmd_plane_type(struct spmd_box part)
{
    MPI_Datatype rows, plane;
    MPI_Type_create_hvector((int)spmd_steps(part.rows), (int)spmd_steps(part.run), part.rows.stride, MPI_BYTE, &rows);
    MPI_Type_create_resized(rows, 0, part.planes.stride, &plane);
    MPI_Type_commit(&plane);
    MPI_Type_free(&rows);
    return plane;
}

/* Starts to send or receive a part, and gives the number of requests. The array may end within its last plane,
 * so whole planes, whole rows and the rest of a row travel apart. */
static int spmd_post(struct spmd_box part, int peer, int sends, MPI_Request *requests)
{
    struct spmd_axis *axes[3] = {&part.planes, &part.rows, &part.run};
    long left = part.layout.bytes;
    int posted = 0;
    for (int level = 0; level < 3 && spmd_bytes_in(part) > 0; level++) {
        struct spmd_axis *axis = axes[level];
        long whole = left / axis->stride, last = axis->last;
        axis->last = spmd_min(last, whole - 1);
        if (spmd_bytes_in(part) > 0) {
            int is_plain = spmd_is_one_piece(part) && spmd_bytes_in(part) <= SPMD_INT_MAX;
            int count = (int)(is_plain ? spmd_bytes_in(part) : spmd_steps(part.planes));
            MPI_Datatype type = is_plain ? MPI_BYTE : spmd_plane_type(part);
            if (sends)
                MPI_Isend(spmd_start_of(part), count, type, peer, level, spmd_job.comm, &requests[posted++]);
            else
                MPI_Irecv(spmd_start_of(part), count, type, peer, level, spmd_job.comm, &requests[posted++]);
            if (!is_plain)
                MPI_Type_free(&type);
        }
        axis->first = spmd_max(axis->first, whole);
        axis->last = spmd_min(last, whole);
        left -= whole * axis->stride;
    }
    return posted;
}

/* Fetches a box from its owners among these peers, or sends it back to them. */
static void spmd_exchange(struct spmd_box box, int first_peer, int last_peer, int sends_back)
{
    int me = spmd_job.rank, posted = 0, most = 6 * (int)spmd_max(last_peer - first_peer + 1, 1);
    MPI_Request requests[most];
    MPI_Status statuses[most];
    for (int peer = first_peer; peer <= last_peer; peer++) {
        if (peer != me) {
            posted += spmd_post(spmd_part(box, me, peer), peer, sends_back, requests + posted);
            posted += spmd_post(spmd_part(box, peer, me), peer, !sends_back, requests + posted);
        }
    }
    MPI_Waitall(posted, requests, statuses);
}

int madvise(void *, size_t, int);
/* Asks for huge pages where a part fills them, which saves page faults. */
static void spmd_advise(struct spmd_box part)
{
#ifdef __linux__
    long huge = 2 << 20, bytes = spmd_bytes_in(part);
    if (bytes >= huge && spmd_is_one_piece(part)) {
        long skipped = -(size_t)spmd_start_of(part) % huge;
        madvise(spmd_start_of(part) + skipped, (bytes - skipped) / huge * huge, 14 /* MADV_HUGEPAGE */);
    }
#endif
}

/* Comes before the loop that first touches this rank's planes. */
#define spmd_claim(array, origin, ...) spmd_claim_box(array, origin, (struct spmd_axis[3]){__VA_ARGS__})
static void spmd_claim_box(const void *array, long origin, const struct spmd_axis *axes)
{
    spmd_advise(spmd_part(spmd_box(array, spmd_layout(0, origin, SPMD_FAR), axes), spmd_job.rank, -1));
}

/* Gives a box to rank 0, or to all ranks. */
static void spmd_collect(struct spmd_box box, int to_all)
{
    struct spmd_box all = spmd_part(box, 0, -1);
    int me = spmd_job.rank, owners = 0, owner = 0, counts[spmd_job.ranks], offsets[spmd_job.ranks];
    if (!spmd_job.blocks[box.layout.blocks].cells || !all.readers)
        return;
    if (to_all || me == 0)
        spmd_advise(all);
    if (box.layout.bytes % box.planes.stride || spmd_max(box.planes.stride, spmd_steps(all.planes)) > SPMD_INT_MAX) {
        box.readers = to_all ? spmd_job.ranks : 1;
        spmd_exchange(box, 0, spmd_job.ranks - 1, 0);
        return;
    }
    for (int rank = 0; rank < spmd_job.ranks; rank++) {
        struct spmd_axis planes = spmd_part(box, 0, rank).planes;
        counts[rank] = (int)spmd_steps(planes);
        offsets[rank] = counts[rank] ? (int)(planes.first - all.planes.first) : 0;
        owners += counts[rank] > 0;
        owner = counts[rank] ? rank : owner;
    }
    char *start = spmd_start_of(all), *mine = start + offsets[me] * box.planes.stride;
    MPI_Datatype plane = spmd_plane_type(all);
    if (!to_all)
        MPI_Gatherv(me == 0 ? MPI_IN_PLACE : mine, counts[me], plane, start, counts, offsets, plane, 0, spmd_job.comm);
    else if (owners == 1)
        MPI_Bcast(start, counts[owner], plane, owner, spmd_job.comm);
    else
        MPI_Allgatherv(MPI_IN_PLACE, 0, plane, start, counts, offsets, plane, spmd_job.comm);
    MPI_Type_free(&plane);
}

#define spmd_gather(array, layout, ...) spmd_collect(spmd_box(array, layout, (struct spmd_axis[3]){__VA_ARGS__}), 0)

#define spmd_allgather(array, layout, ...) spmd_collect(spmd_box(array, layout, (struct spmd_axis[3]){__VA_ARGS__}), 1)

/* Fetches the planes around each rank's block. A halo may span any number of blocks. */
#define spmd_halo(array, layout, ...) spmd_fetch_halo(spmd_box(array, layout, (struct spmd_axis[3]){__VA_ARGS__}))
static void spmd_fetch_halo(struct spmd_box box)
{
    struct spmd_blocks blocks = spmd_job.blocks[box.layout.blocks];
    struct spmd_axis planes = box.planes;
    long reach = spmd_job.cut.cells && !planes.period ? spmd_max(labs(planes.first), labs(planes.last)) : SPMD_FAR;
    if (!blocks.cells || !spmd_job.trips)
        return;
    int first_peer = spmd_owner(blocks, spmd_edge(blocks, spmd_job.rank) - reach);
    int last_peer = spmd_owner(blocks, spmd_edge(blocks, spmd_job.rank + 1) - 1 + reach);
    /* Each time round a periodic array is a halo of its own. A loop that goes round often reads all of it. */
    long low = spmd_job.low - box.layout.origin, high = low + (spmd_job.trips - 1) * labs(spmd_job.step);
    long round = planes.period ? spmd_floor(low + planes.first, planes.period) : 0;
    long last_round = planes.period ? spmd_floor(high + planes.last, planes.period) : 0;
    if (last_round > round + 2) {
        box.planes = spmd_all(planes.stride);
        spmd_exchange(box, first_peer, last_peer, 0);
        return;
    }
    for (; round <= last_round; round++) {
        box.planes = spmd_along(planes.stride, planes.first - round * planes.period, planes.last - round * planes.period);
        spmd_exchange(box, first_peer, last_peer, 0);
    }
}

/* Packs or unpacks each rank's part in turn. */
static void spmd_pack(struct spmd_box box, int unpacks, char *buffer, int bytes)
{
    int me = spmd_job.rank, position = 0;
    for (int rank = 0; rank < spmd_job.ranks; rank++) {
        struct spmd_box part = unpacks ? spmd_part(box, me, rank) : spmd_part(box, rank, me);
        if (rank == me || !part.readers)
            continue;
        MPI_Datatype plane = spmd_plane_type(part);
        if (unpacks)
            MPI_Unpack(buffer, bytes, &position, spmd_start_of(part), (int)spmd_steps(part.planes), plane, spmd_job.comm);
        else
            MPI_Pack(spmd_start_of(part), (int)spmd_steps(part.planes), plane, buffer, bytes, &position, spmd_job.comm);
        MPI_Type_free(&plane);
    }
}

/* Fetches, from every plane, the rows or runs of each rank's block. */
#define spmd_transpose(array, layout, ...) spmd_fetch_across(spmd_box(array, layout, (struct spmd_axis[3]){__VA_ARGS__}))
static void spmd_fetch_across(struct spmd_box box)
{
    int me = spmd_job.rank, ranks = spmd_job.ranks, sent = 0, received = 0;
    int send_counts[ranks], send_offsets[ranks], receive_counts[ranks], receive_offsets[ranks];
    if (!spmd_job.blocks[box.layout.blocks].cells)
        return;
    if (box.layout.bytes % box.planes.stride || box.layout.bytes > SPMD_INT_MAX / ranks) {
        spmd_exchange(box, 0, ranks - 1, 0);
        return;
    }
    for (int rank = 0; rank < ranks; rank++) {
        send_offsets[rank] = sent;
        receive_offsets[rank] = received;
        sent += send_counts[rank] = rank == me ? 0 : (int)spmd_bytes_in(spmd_part(box, rank, me));
        received += receive_counts[rank] = rank == me ? 0 : (int)spmd_bytes_in(spmd_part(box, me, rank));
    }
    char *outbox = spmd_scratch(sent), *inbox = spmd_scratch(received);
    spmd_pack(box, 0, outbox, sent);
    MPI_Alltoallv(outbox, send_counts, send_offsets, MPI_PACKED, inbox, receive_counts, receive_offsets, MPI_PACKED,
                  spmd_job.comm);
    spmd_pack(box, 1, inbox, received);
    free(outbox);
    free(inbox);
}

/* Sends what each rank's block has written back to the owners, of which there may be none so far. */
#define spmd_restore(array, layout, ...) spmd_send_back(spmd_box(array, layout, (struct spmd_axis[3]){__VA_ARGS__}))
static void spmd_send_back(struct spmd_box box)
{
    struct spmd_blocks *blocks = &spmd_job.blocks[box.layout.blocks];
    if (!spmd_job.cut.cells || !box.readers || box.planes.first > box.planes.last)
        return;
    if (!blocks->cells)
        *blocks = (struct spmd_blocks){box.planes.first, spmd_steps(box.planes)};
    spmd_exchange(box, 0, spmd_job.ranks - 1, 1);
}

/* ---- The program ---- */
