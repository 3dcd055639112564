/* The runtime of programs that pcc generates for MPI. pcc_runtime.f90 is its Fortran twin, with the same
 * names and argument orders.
 *
 * Every rank runs the whole program. Before a region the program describes the storage that the region
 * touches; the runtime knows which ranks hold a valid copy of each byte, and moves what is missing.
 *
 * Integers may have any C type or Fortran kind. An `address` is a pointer, or in Fortran any variable,
 * element, component or whole array, which is never copied. A `var` is an lvalue of arithmetic or logical
 * type; its address does not escape, so it can stay in a register. A `site` is a literal such as "heat.c:42".
 *
 * This header is C89 with GNU extensions. It includes nothing, and all its names start with pcc_ or PCC_. */
#ifndef PCC_RUNTIME_H
#define PCC_RUNTIME_H
#pragma GCC system_header

typedef __INT64_TYPE__ pcc_int;

/* ---- Start ----------------------------------------------------------------------------------------------
 */

/* The first statement of the main program. The runtime finalizes by itself at exit. */
void pcc_start(void);
/* Instead of pcc_start: rank 0 runs the program with nothing intercepted, and the others end. */
void pcc_start_alone(void);
/* After pcc_start: sets one figure of the machine that costs are for, unless PCC_MACHINE names a file. */
#define pcc_machine(name, value) pcc_set_machine(name, __builtin_strlen(name), value)

/* ---- Objects --------------------------------------------------------------------------------------------
 * Heap blocks are known through the linker's --wrap. Other storage is announced: it has `bytes` bytes and
 * starts `offset` bytes before `address`. Storage that is not announced is valid on all ranks, and a loop
 * that writes it is not divided. */

/* Static storage. Idempotent and fast. */
#define pcc_register(address, offset, bytes) pcc_add_static((void *)(address), offset, bytes)
/* Automatic storage, always fresh, until pcc_leave is given any address inside it. */
#define pcc_enter(address, offset, bytes) pcc_add_automatic((void *)(address), offset, bytes)
#define pcc_leave(address) pcc_remove_automatic((void *)(address))
/* A declaration: enters now, and leaves at the end of the enclosing block. */
#define pcc_scoped(address, offset, bytes)                                                                   \
  __extension__ void *PCC_JOIN(pcc_scope_, __COUNTER__)                                                      \
      __attribute__((__cleanup__(pcc_leave_scope), __unused__)) = pcc_enter(address, offset, bytes)

/* The bytes in the object that starts at this address; 0 if none does. */
#define pcc_extent(address) pcc_extent_at((void *)(address))

/* Offers to do the work of a loop that only sets these contiguous bytes to zero; if true, skip the loop. It
 * accepts the first clearing of a large heap block, which then stays valid everywhere with no page touched.
 */
#define pcc_cleared(address, bytes) pcc_clear_pages((void *)(address), bytes)

/* ---- A partitioned loop ---------------------------------------------------------------------------------
 *
 *     if (pcc_loop("heat.c:42", 1, n - 2, 1, 6)) {
 *         pcc_on(1, 0);
 *         pcc_array(old, 1); pcc_reads(8, pcc_along(8, -1, 1));
 *         pcc_array(new, 1); pcc_overwrites(8, pcc_along(8, 0, 0));
 *         pcc_divide();
 *     }
 *     pcc_prepare(pcc_sum, total);
 *     lo = pcc_first(); hi = pcc_last();
 *     for (i = lo; i <= hi; i++) ...
 *     pcc_put(pcc_sum, total);
 *     pcc_end();
 *     pcc_take(total);
 *     i = pcc_after();
 *
 * From pcc_divide (or a false pcc_loop) to pcc_end the rank is alone: code called there may use this whole
 * interface, to any depth, and nothing is then divided or sent.
 *
 * A loop is divided only if the ranks' writes are disjoint, and no rank's write meets another rank's read of
 * a different group (or of the same group, if it is unproved or has pcc_follow). Otherwise it runs whole on
 * every rank. */

/* `last` is inclusive. `work` is the operations in one iteration, or -1 to divide however small the loop is.
 * False if there is nothing to describe: one rank, no trips, alone, or small while nothing is distributed. */
#define pcc_loop(site, first, last, step, work)                                                              \
  pcc_begin_loop(site, __builtin_strlen(site), first, last, step, work)
/* (template, offset): iteration i sits at cell i + offset of the template with that number. */
void pcc_on(pcc_int, pcc_int);
/* (work): pcc_loop gave the work of the first iteration, and it changes linearly to this. */
void pcc_last_work(pcc_int);
/* Allows any dependence: the plan is that of running the blocks one after another. What a block needs from
 * an earlier one is sent, buffered, at that one's pcc_end, so a wavefront forms across calls. */
void pcc_in_order(void);
/* With pcc_tiles: the ranks take single iterations in turn. All get what the loop touches before it, and what
 * each has written at pcc_end. */
void pcc_dealt(void);
/* Every rank will need all that the loop writes, which counts against dividing it. */
void pcc_will_gather(void);
/* For the classic baselines. The first, in a description, makes every rank fetch all that the whole loop
 * touches. The second, after a region, gathers all distributed data on rank 0 and drops the other copies. */
void pcc_broadcast(void);
void pcc_recall(void);
/* For another baseline, at the start of the program: each array travels in a message of its own. */
void pcc_unpacked(void);
/* If the condition is false, all data becomes valid everywhere and the loop is not divided. */
#define pcc_require(condition) pcc_require_true(!!(condition))
/* Ends the description: plans, moves what is missing and fixes this rank's block. */
void pcc_divide(void);
/* This rank's block, or the given bounds if the loop is not divided. An empty block is 1, 0 for a positive
 * step and 0, 1 for a negative one. pcc_stop is pcc_last plus the step's sign, for < and > tests. */
pcc_int pcc_first(void);
pcc_int pcc_last(void);
pcc_int pcc_stop(void);
/* Ends every pcc_loop, pcc_owner and pcc_alone. One collective combines all results; none if there are none.
 */
void pcc_end(void);
/* The index after the loop that ended last: first + trips * step. */
pcc_int pcc_after(void);

/* ---- Tiles and nests ------------------------------------------------------------------------------------
 * A rank can run its share as several tiles, and up to two inner loops can be divided too:
 *
 *     if (pcc_loop("heat.c:42", 1, n - 2, 1, 6 * m)) {
 *         pcc_on(1, 0); pcc_may_cut(2); pcc_tiles();
 *         pcc_inner(1, m - 2, 1); pcc_on(2, 0); pcc_may_cut(2);
 *         pcc_array(old, 1); pcc_reads(8, pcc_along(8 * m, -1, 1), pcc_tracking(8, 1, 1, 0, m - 1));
 *         ...
 *     }
 *     while (pcc_next_tile())
 *         for (i = pcc_first(); i <= pcc_last(); i++)
 *             for (j = 1 + pcc_head(1); j <= m - 2 - pcc_tail(1); j++) ...
 *     pcc_end();
 *
 * pcc_on, pcc_may_cut, pcc_must_cut, pcc_weigh_cut and pcc_cyclic apply to the loop that was described last.
 */

/* Tiles may run in any order, and results are prepared and put around them all. With pcc_in_order, the first
 * inner loop is cut into the tiles of a pipeline, which must keep the dependences within each group. */
void pcc_tiles(void);
/* Tiles run in iteration order. Results must be scalars, and are prepared and put in each tile. */
void pcc_ordered_tiles(void);
/* With pcc_tiles: the inside of the block may run while its halos travel. No result may be an array.
 * With pcc_in_order: a block's first iterations may be a tile, whose output travels back for the next call.
 */
void pcc_overlap(void);
/* (first, last, step): the next loop of the nest, which needs pcc_tiles. The first such loop has level 1. */
void pcc_inner(pcc_int, pcc_int, pcc_int);
/* (halo): a new process grid may cut this loop; so many planes cross a cut in one step of the program. */
void pcc_may_cut(pcc_int);
/* A new process grid cuts this loop whatever that costs. */
void pcc_must_cut(void);
/* (weight): the same, among a number of ranks that is in proportion to the weight. */
void pcc_weigh_cut(pcc_int);
/* (cells): a new cut of this loop deals out blocks of that size in turn. With 0 the runtime picks it. */
void pcc_cyclic(pcc_int);
/* Moves pcc_first and pcc_last on to the next tile. True at least once, if only for an empty tile. */
int pcc_next_tile(void);
/* (level): the trips of that inner loop which the tile leaves out at its start, and at its end. */
pcc_int pcc_head(pcc_int);
pcc_int pcc_tail(pcc_int);

/* ---- Fused loops ----------------------------------------------------------------------------------------
 * Neighbouring loops may run as one, without tiles and behind a deeper halo, if these agree. */

/* (template, trips, least): whether the ranks hold plain blocks of this template alone, so that each would
 * get at least so many of the trips. */
int pcc_in_slabs(pcc_int, pcc_int, pcc_int);
/* Whether the condition holds on all ranks. */
#define pcc_everywhere(condition) pcc_true_everywhere(!!(condition))
/* Before pcc_divide: the program has tested that rows are apart, so no group is checked against itself. */
void pcc_proved(void);

/* ---- Results --------------------------------------------------------------------------------------------
 * They combine in iteration order, to the same bits on all ranks. Empty blocks take no part. */

enum {
  pcc_sum = 1,
  pcc_product,
  pcc_min,
  pcc_max,
  pcc_and,
  pcc_or,
  pcc_eqv,
  pcc_neqv, /* these give 0 or 1 */
  pcc_bit_and,
  pcc_bit_or,
  pcc_bit_xor,
  pcc_with,  /* from the block that won the closest pcc_min or pcc_max put before; ties go to the earliest */
  pcc_final, /* from the block of the last iteration */
  pcc_carry, /* in order: handed from block to block (prepare and put in one order), then as pcc_final */
  /* Prepared, a real becomes a NaN. Put, a flag: where it is set, the next value replaces earlier blocks'. */
  pcc_restart,
  /* Keeps every block's changes to an array of which no two blocks write the same element. */
  pcc_merge,
  /* For reals. The last of equal values wins, which decides between +0 and -0. Prepared, a zero gives way. */
  pcc_last_min,
  pcc_last_max
};

/* Before the loop. On all blocks but the first: the identity for sum, product, eqv, neqv and bit_xor, and
 * the previous block's value for carry. */
#define pcc_prepare(op, var) PCC_UPDATE(var, pcc_prepare_values(op, PCC_TYPE(var), (void *)&pcc_copy, 1))
/* After the loop, before pcc_end. */
#define pcc_put(op, var)                                                                                     \
  __extension__({                                                                                            \
    __typeof__(var) pcc_copy = (var);                                                                        \
    pcc_put_value(op, PCC_TYPE(var), (void *)&pcc_copy);                                                     \
  })
/* After pcc_end: one for each pcc_put, in the same order. */
#define pcc_take(var) PCC_UPDATE(var, pcc_take_value((void *)&pcc_copy))
/* The same for `count` elements that start at the element `var`. pcc_end combines them in place. */
#define pcc_prepare_array(op, var, count) pcc_prepare_values(op, PCC_TYPE(var), (void *)&(var), count)
#define pcc_put_array(op, var, count) pcc_put_values(op, PCC_TYPE(var), (void *)&(var), count)

/* ---- Code that the owner runs ---------------------------------------------------------------------------
 *
 *     if (pcc_owner(site)) { <arrays> pcc_divide(); }
 *     if (pcc_mine()) { ... }
 *     pcc_put(pcc_final, x); pcc_end(); pcc_take(x); */

#define pcc_owner(site) pcc_begin_owner(site, __builtin_strlen(site))
/* True on the rank that holds most of what is written (else read); on all if none of it is distributed. */
int pcc_mine(void);

/* ---- Replicated code ------------------------------------------------------------------------------------
 *
 *     if (pcc_need(site)) { <arrays> pcc_exchange(); }
 *
 * Its writes need no notice: every rank writes the same value, the owner too. */

/* False if nothing is distributed, or the rank is alone. */
#define pcc_need(site) pcc_begin_need(site, __builtin_strlen(site), 0)
/* The same for what rank 0 alone reads. */
#define pcc_need_on_root(site) pcc_begin_need(site, __builtin_strlen(site), 1)
void pcc_exchange(void);

/* ---- Tasks ----------------------------------------------------------------------------------------------
 *
 *     turn = 0;
 *     if (pcc_tasks(site, size, 1)) {
 *         pcc_task(work, 0, 0); pcc_sets(1);
 *         pcc_task(work, 0, 0); pcc_follows(1); pcc_uses(1); <arrays>
 *         turn = pcc_schedule();
 *     }
 *     while (turn >= 0) {
 *         if (turn == 0 || turn == 1) { x = f(); if (turn > 0) pcc_store(1, x); }
 *         if (turn == 0 || turn == 2) { if (turn > 0) pcc_load(1, x); g(x, v); }
 *         if (turn == 0) break;
 *         turn = pcc_next_task();
 *     }
 *     if (turn < 0) { pcc_load(1, x); pcc_end_tasks(); }
 *
 * Tasks count from 1. Each trip of the loop runs one task of this rank: alone, or with a group in which this
 * whole interface works as it does on all ranks. In turn 0 all ranks run every task in step. */

/* `size` is any measure of the graph's work, or -1 to run the tasks apart however small they are. `values`
 * counts the scalars that travel by value. False if there is nothing to describe. */
#define pcc_tasks(site, size, values) pcc_begin_tasks(site, __builtin_strlen(site), size, values)
/* (work, pace, divisible): starts the next task's description. `pace` is the picoseconds in one operation, or
 * 0 for the machine's. A group of ranks can share `divisible` percent of the time. */
void pcc_task(pcc_int, pcc_int, pcc_int);
/* (task): it must wait for this earlier one. */
void pcc_follows(pcc_int);
void pcc_most_ranks(pcc_int);
/* It writes output, so rank 0 runs it. */
void pcc_prints(void);
/* (value), counted from 1. */
void pcc_uses(pcc_int);
void pcc_sets(pcc_int);
/* Ends the description: schedules, posts all receives, and sends what the tasks need from before the graph.
 * Gives this rank's first turn, or 0 if running apart would not pay. */
pcc_int pcc_schedule(void);
/* Gives -1 after this rank's last task, once all values have arrived. */
pcc_int pcc_next_task(void);
void pcc_end_tasks(void);
#define pcc_load(value, var) PCC_UPDATE(var, pcc_copy_value(value, (void *)&pcc_copy, sizeof pcc_copy, 0))
#define pcc_store(value, var) PCC_UPDATE(var, pcc_copy_value(value, (void *)&pcc_copy, sizeof pcc_copy, 1))

/* For --profile-generate. At exit the file gets the heading, and each task's calls, time and work. */
#define pcc_time_tasks(path, heading)                                                                        \
  pcc_begin_timing(path, __builtin_strlen(path), heading, __builtin_strlen(heading))
void pcc_start_clock(void);
#define pcc_stop_clock(task, work) pcc_add_time(task, __builtin_strlen(task), work)

/* ---- Arrays ---------------------------------------------------------------------------------------------
 * Sections are clipped to their object: the one that the group's address (after pcc_follow, the loaded
 * pointer) points into. Where the ranks might not agree on that object, the family becomes valid everywhere,
 * and a loop that writes the family is not divided. */

/* (family): may read anything that was written under this family number. */
void pcc_reads_family(pcc_int);
/* Starts a group of sections. A null address makes them empty. */
#define pcc_array(address, family) pcc_begin_group((void *)(address), family, 1)
/* Checks the group's writes against its own reads too. */
void pcc_unproved(void);
/* Pointers lie between the group's elements, so its writes are never widened. */
void pcc_exact(void);
/* All of the object that the address points into, or one past the end of. */
void pcc_reads_object(void);
/* May write anywhere in that object. For in-order loops and owner code. */
void pcc_writes_object(void);

/* A section is (bytes, axis...): elements of that size, selected by 0 to 15 axes, outermost first. */
#define pcc_reads(section...) PCC_SECTION(0, section, pcc_follow())
/* May write: the rank needs the section, then owns it. */
#define pcc_writes(section...) PCC_SECTION(1, section, pcc_follow())
/* Must write: the rank only owns it. */
#define pcc_overwrites(section...) PCC_SECTION(2, section, pcc_follow())
/* Private scratch: the rank of the last iteration owns it, and overlap is no obstacle. */
#define pcc_leaves(section...) PCC_SECTION(3, section, pcc_follow())

/* Axes, for iteration i. Strides are in bytes and may be zero or negative; lo > hi is empty. */

/* A fixed offset. */
#define pcc_at(bytes) pcc_range(bytes, 1, 1)
/* Subscripts lo .. hi. */
#define pcc_range(stride, lo, hi) pcc_moving(stride, 0, lo, 0, hi)
/* i + lo .. i + hi. */
#define pcc_along(stride, lo, hi) pcc_moving(stride, 1, lo, 1, hi)
/* a * i + lo .. b * i + hi. */
#define pcc_moving(stride, a, lo, b, hi) {0, stride, a, lo, b, hi, 1}
/* The same with each edge divided by d, rounding towards zero. */
#define pcc_divided(stride, a, lo, b, hi, d) {1, stride, a, lo, b, hi, d}
/* The same with each subscript modulo m; the whole of -m .. m if any is negative. */
#define pcc_wrapped(stride, a, lo, b, hi, m) {2, stride, a, lo, b, hi, m}
/* The same without the subscripts outside 0 .. n - 1. */
#define pcc_clipped(stride, a, lo, b, hi, n) {5, stride, a, lo, b, hi, n}
/* lo .. hi over the whole inner loop at `level`, whose index has the factor a. A tile touches less. */
#define pcc_tracking(stride, level, a, lo, hi) {4, stride, a, lo, 0, hi, level}
/* Loads a pointer from the address so far, and goes on from its target. Null pointers are skipped. */
#define pcc_follow() {3, 0, 0, 0, 0, 0, 1}

/* ---- Reads through index arrays -------------------------------------------------------------------------
 *
 *     pcc_array(x, 1); pcc_reads_object(); pcc_named();
 *     pcc_input_at(start); pcc_input_at(column);
 *     if (pcc_inspect())
 *         for (i = pcc_first(); i <= pcc_last(); i++)
 *             for (k = start[i]; k < start[i + 1]; k++) pcc_names(&x[column[k]]);
 *     pcc_divide();
 *
 * A rank then fetches only what it has named. The loop must not be in order, and has no tiles. */

/* The group is only read, and the inspector names every element of it that the block reads. */
void pcc_named(void);
/* The names are kept for later calls with the same inputs: integers, and addresses other than a named
 * group's. */
void pcc_input(pcc_int);
#define pcc_input_at(address) pcc_add_input_at((void *)(address))
/* Ends the description, moves all other groups, and says whether the inspector must run. */
int pcc_inspect(void);
#define pcc_names(element) pcc_add_name((void *)(element), sizeof *(element))
/* Replicated code calls this between any change to memory that an inspector reads and the next pcc_inspect.
 */
void pcc_reindex(void);

/* ---- The outside world ----------------------------------------------------------------------------------
 * The C library's input, files, clocks and environment are intercepted at link time (wrapped.txt). */

/* True on rank 0. The others may skip stdio output and its fflush; any intercepted call that only rank 0
 * makes must stand between pcc_alone and pcc_end. */
int pcc_root(void);
/* Makes the rank alone until pcc_end. */
void pcc_alone(void);
void pcc_barrier(void);

/* ---- Large reads and writes -----------------------------------------------------------------------------
 *
 *     for (i = 0; i < n; i++) pcc_item(rows[i], sizeof(double), m, 1);
 *     if (!pcc_write_items("save.c:7", file)) { <the program's own loop, on rank 0> }
 *
 * Each rank moves its own bytes, through MPI-IO. The answer is false, with nothing done, if little would be
 * gained, if the file is not a regular one that all ranks see, or if the transfer would be short. */

/* `family` is 0 for storage that is never distributed. Fortran gives a variable or value, and the family. */
#define pcc_item(address, size, count, family) pcc_add_item((void *)(address), size, count, family)
/* Fortran gives a unit and any POS or REC, and ends each record by pcc_end_record unless there is a POS. */
#define pcc_write_items(site, file) PCC_MOVE_ITEMS(site, file, 0)
/* Leaves the items distributed. */
#define pcc_read_items(site, file) PCC_MOVE_ITEMS(site, file, 1)

/* ---- What the macros stand on ---------------------------------------------------------------------------
 */

/* The extremes of a constant array of integers, which bound the subscripts that it shifts. */
#define pcc_least(table) PCC_EXTREME(table, <)
#define pcc_greatest(table) PCC_EXTREME(table, >)
#define PCC_EXTREME(table, beats)                                                                            \
  __extension__({                                                                                            \
    pcc_int pcc_best = (table)[0], pcc_entry = sizeof(table) / sizeof *(table);                              \
    while (--pcc_entry > 0)                                                                                  \
      if ((table)[pcc_entry] beats pcc_best)                                                                 \
        pcc_best = (table)[pcc_entry];                                                                       \
    pcc_best;                                                                                                \
  })

struct pcc_axis {
  pcc_int pcc_kind, pcc_stride, pcc_a, pcc_lo, pcc_b, pcc_hi, pcc_by;
};

void pcc_set_machine(const char *, pcc_int, pcc_int);
void pcc_add_static(void *, pcc_int, pcc_int);
void *pcc_add_automatic(void *, pcc_int, pcc_int);
void pcc_remove_automatic(void *);
pcc_int pcc_extent_at(void *);
void pcc_leave_scope(void **);
int pcc_clear_pages(void *, pcc_int);
int pcc_begin_loop(const char *, pcc_int, pcc_int, pcc_int, pcc_int, pcc_int);
int pcc_begin_owner(const char *, pcc_int);
int pcc_begin_need(const char *, pcc_int, int);
int pcc_begin_tasks(const char *, pcc_int, pcc_int, pcc_int);
void pcc_copy_value(pcc_int, void *, pcc_int, int);
void pcc_begin_timing(const char *, pcc_int, const char *, pcc_int);
void pcc_add_time(const char *, pcc_int, pcc_int);
void pcc_require_true(int);
int pcc_true_everywhere(int);
void pcc_add_input_at(void *);
void pcc_add_name(void *, pcc_int);
void pcc_begin_group(void *, pcc_int, int);
void pcc_add_section(int, pcc_int, const struct pcc_axis *, pcc_int);
void pcc_prepare_values(pcc_int, int, void *, pcc_int);
void pcc_put_value(pcc_int, int, void *);
void pcc_put_values(pcc_int, int, void *, pcc_int);
void pcc_take_value(void *);
void pcc_add_item(void *, pcc_int, pcc_int, pcc_int);
int pcc_plan_items(const char *, pcc_int, int);
int pcc_move_stream_items(void *, int);

#define PCC_MOVE_ITEMS(site, file, reads)                                                                    \
  (pcc_plan_items(site, __builtin_strlen(site), reads) && pcc_move_stream_items(file, reads))

#define PCC_PASTE(a, b) a##b
#define PCC_JOIN(a, b) PCC_PASTE(a, b)

/* The last axis is not counted. It only keeps the list from being empty. */
#define PCC_SECTION(access, bytes, axes...)                                                                  \
  __extension__({                                                                                            \
    const struct pcc_axis pcc_axes[] = {axes};                                                               \
    pcc_add_section(access, bytes, pcc_axes, sizeof pcc_axes / sizeof *pcc_axes - 1);                        \
  })

#define PCC_UPDATE(var, call)                                                                                \
  __extension__({                                                                                            \
    __typeof__(var) pcc_copy = (var);                                                                        \
    call;                                                                                                    \
    (void)((var) = pcc_copy);                                                                                \
  })

/* 256 * class + size. Classes: 1 signed, 2 unsigned, 3 logical, 4 real, 5 complex, 6 and 7 their long double
 * forms. The compiler classifies a real as 8 and a complex as 9. */
#define PCC_IS(var, type) __builtin_types_compatible_p(__typeof__(var), type)
#define PCC_TYPE(var)                                                                                        \
  (int)(sizeof(var) + 256 * (PCC_IS(var, long double)            ? 6                                         \
                             : PCC_IS(var, _Complex long double) ? 7                                         \
                             : __builtin_classify_type(var) == 8 ? 4                                         \
                             : __builtin_classify_type(var) == 9 ? 5                                         \
                             : PCC_IS(var, _Bool)                ? 3                                         \
                             : __real__(__typeof__(var)) - 1 < 1 ? 1                                         \
                                                                 : 2))

#endif
