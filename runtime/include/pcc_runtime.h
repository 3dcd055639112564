/* CONTRACT, to be turned into the real header (and its Fortran twin, module pcc_runtime).
 *
 * Calls have the same names and argument order in C and Fortran. `int` below means an integer of ANY kind or C
 * type (64-bit inside). `address` is a C pointer value, or in Fortran any variable, element, component or
 * whole array of any type and rank (never copied; the address of its first element; it must count as escaping
 * for the back-end compiler). `bool` is int in C, default logical in Fortran. `var` is an lvalue of any
 * arithmetic or logical type (C: a macro), and must NOT escape, so that it stays in a register in the loop.
 * `site` is a string "heat.c:42". Constants are lower-case names (pcc_sum) in both languages.
 * The header must include no system header and define no name that does not start with pcc_ or PCC_.
 *
 * START
 *   pcc_start()            first statement of the main program; the runtime finalizes by itself at exit
 *   pcc_start_alone()      instead: rank 0 runs the program untouched (no interception), the others just end
 *
 * OBJECTS. Heap blocks are known through the linker's --wrap. Other storage:
 *   pcc_register(address, offset, bytes)   static storage that starts `offset` bytes BEFORE address; idempotent, fast
 *   pcc_enter(address, offset, bytes)      automatic storage, always fresh (Fortran)
 *   pcc_leave(address)                     its end; address is anywhere inside (Fortran)
 *   pcc_scoped(address, offset, bytes);    C macro statement: enter now, leave at the end of the enclosing block
 * Storage that is not registered is valid on all ranks; a loop that writes it is not divided.
 *
 * A PARTITIONED LOOP
 *   if (pcc_loop(site, first, last, step, work)) {   // last is inclusive. work: operations in one iteration,
 *                                                    // or -1 to divide however small. False when there is nothing
 *                                                    // to describe: one rank, no trips, nested in a region, or
 *                                                    // small while nothing is distributed. Then all is undivided.
 *       pcc_on(template, offset);         // iteration i sits at cell i + offset of that template (small int id)
 *       pcc_last_work(work);              // optional: work is that of the FIRST iteration, changing linearly to this
 *       pcc_in_order();                   // optional: pipelined, see below
 *       pcc_require(bool);                // optional: if false, make ALL data valid everywhere and do not divide
 *       <arrays>
 *       pcc_divide();                     // plans, moves what is missing, fixes this rank's block
 *   }
 *   pcc_prepare(op, var);                 // for each scalar result: the identity on all but the first block's rank
 *                                         // (pcc_carry: receives the previous rank's value)
 *   pcc_prepare_array(op, var, count);    // the same for `count` elements that start at var (may escape)
 *   lo = pcc_first(); hi = pcc_last();    // this rank's block on the loop's own lattice; the given bounds if not
 *                                         // divided. An empty block is 1,0 (step > 0) or 0,1 (step < 0).
 *   for (i = lo; i <= hi; i += step) ...  // pcc_stop() is pcc_last() + sign(step), for `<` and `>` tests
 *   pcc_put(op, var); pcc_put_array(op, var, count);
 *   pcc_end();                            // ALWAYS called. One collective for all results, none if there are none;
 *                                         // combined in rank order, same bits everywhere; arrays in place
 *   pcc_take(var);                        // one for each pcc_put, in the same order
 *   i = pcc_after();                      // the index after the whole loop: first + trips * step
 * Between pcc_divide (or a false pcc_loop) and pcc_end the rank is ALONE: procedures called there may use this
 * whole API, nested to any depth, and it must then communicate nothing, divide nothing and cost little.
 * Ranks with empty blocks take no part in results. Ops: pcc_sum pcc_product pcc_min pcc_max pcc_and pcc_or pcc_eqv
 * pcc_neqv pcc_bit_and pcc_bit_or pcc_bit_xor; pcc_with (the value of the rank that won the closest pcc_min or
 * pcc_max put before it; ties go to the earliest block); pcc_final (value of the rank of the last iteration);
 * pcc_carry (in-order loops: handed from block to block, then as pcc_final). prepare does nothing for min, max,
 * and, or, bit_and, bit_or, with, final. In C, and/or give 0 or 1.
 * In order: any dependence is allowed. The plan is that of running the blocks one after another in iteration
 * order; what a block needs from an earlier one is sent at that one's pcc_end, buffered, so that the sender runs
 * ahead and a wavefront forms across calls. Nothing in it may be collective unless there are results.
 *
 * OWNER-EXECUTED CODE
 *   if (pcc_owner(site)) { <arrays> pcc_divide(); }
 *   if (pcc_mine()) { ... }     // the rank that holds most of what is written (else read); all if nothing
 *   pcc_put(pcc_final, ...) ; pcc_end(); pcc_take(...)     // touched is distributed
 *
 * REPLICATED CODE
 *   if (pcc_need(site)) { <arrays> pcc_exchange(); }            // false if nothing is distributed, or alone
 *   if (pcc_need_on_root(site)) { <arrays> pcc_exchange(); }    // rank 0 alone reads
 * Writes by replicated code need no notice: every rank writes the same value, the owner too.
 *
 * <arrays>, any number of:
 *   pcc_reads_family(family);       // may read anything that was written under this family number
 *   pcc_array(address, family);     // starts a group; a null address makes its sections empty
 *   pcc_unproved();                 // optional: check this group's writes against its own reads too
 *   pcc_exact();                    // optional: pointers lie between the elements; never widen its writes
 *   pcc_reads_object();             // all of the object that address points into (or one past the end of)
 *   pcc_writes_object();            // may write anywhere in it (in-order loops and owner code)
 *   pcc_reads(bytes, axis...);      // 0 to 15 axes, outermost first; bytes is the size of an element
 *   pcc_writes(bytes, axis...);     // may write: needs it, then owns it
 *   pcc_overwrites(bytes, axis...); // must write: only owns it
 *   pcc_leaves(bytes, axis...);     // private scratch: the last iteration's rank owns it; no disjointness check;
 *                                   // if the storage is not registered the loop is not divided
 * Axes are functions, for iteration i (strides are in bytes, and may be zero or negative; lo > hi is empty):
 *   pcc_at(bytes)                              a fixed offset
 *   pcc_range(stride, lo, hi)                  subscripts lo..hi
 *   pcc_along(stride, lo, hi)                  i+lo .. i+hi
 *   pcc_moving(stride, a, lo, b, hi)           a*i+lo .. b*i+hi
 *   pcc_divided(stride, a, lo, b, hi, d)       the same, each edge divided by d, rounding towards zero
 *   pcc_wrapped(stride, a, lo, b, hi, m)       the same, each subscript modulo m (the whole -m..m if any is negative)
 *   pcc_follow()                               load a pointer from the address so far, and go on from its target
 * Sections may reach outside their object, and are clipped to it. The object is the one that the group's address
 * (after pcc_follow, the loaded pointer) points into; null table entries are skipped. Where that cannot be settled
 * alike on all ranks (a table in unregistered storage, a pointer one past the end or before the start), be safe:
 * make the family valid everywhere and do not divide.
 * A loop is divided only if the ranks' writes are disjoint, and no rank's write meets another rank's read of a
 * DIFFERENT group (or of the same group if unproved or it has pcc_follow). Else it runs whole on every rank.
 *
 * FORTRAN I/O AND THE OUTSIDE WORLD (C's is intercepted at link time)
 *   pcc_root()             bool: rank 0. C uses it too, to skip pure output statements on the other ranks, so
 *                          their streams must stay right for later ftell, fseek, fread, fclose...
 *   pcc_alone()            enters the alone state until pcc_end (around rank-0 code that calls parallel procedures)
 *   pcc_share(x)           Fortran: broadcast from rank 0 a scalar, string, array or section of any plain type
 *   pcc_share_seed()       Fortran: broadcast the state of RANDOM_NUMBER
 *   pcc_barrier()
 *   pcc_stride(x, dim)     Fortran, integer(8): bytes between elements of whole array x along dim (from 1)
 *   pcc_bytes(x)           Fortran, integer(8): bytes in x
 */
