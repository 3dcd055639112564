/* pcc_rows_apart says whether the rows that a loop writes overlap neither one another nor any that it reads.
   It takes a count of arrays, the written ones first, and for each: its address, whether it is written, its
   number of pointer tables, each table's first byte, entries and stride, and the bytes used of a row. */
struct pcc_rows {
  long (*written)[2], count, room;
};

static int pcc_visit_rows(struct pcc_rows *all, long writes, long at, long tables, const long *shape)
{
  long k, next, low = 0, high = all->count;

  if (!at)
    return 1;
  if (tables > 0) {
    for (k = 0; k < shape[1]; k++) {
      __builtin_memcpy(&next, (const char *)at + shape[0] + k * shape[2], sizeof next);
      if (!pcc_visit_rows(all, writes, next, tables - 1, shape + 3))
        return 0;
    }
    return 1;
  }
  if (writes) {
    if (all->count == all->room) {
      void *more = __builtin_realloc(all->written, (all->room = 2 * all->room + 1024) * sizeof *all->written);
      if (!more)
        return 0;
      all->written = (long (*)[2])more;
    }
    all->written[all->count][0] = at + shape[0];
    all->written[all->count++][1] = at + shape[1];
    return 1;
  }
  if (!high || at + shape[1] <= all->written[0][0] || all->written[high - 1][1] <= at + shape[0])
    return 1;
  while (low < high) {
    k = (low + high) / 2;
    if (all->written[k][1] <= at + shape[0])
      low = k + 1;
    else
      high = k;
  }
  return at + shape[1] <= all->written[low][0];
}

/* Sorts the written rows, which mostly are in order already, and says whether they are apart. */
static int pcc_sort_rows(struct pcc_rows *all)
{
  long gap = 1, k, at, row[2];

  for (;;) {
    for (k = 1; k < all->count && all->written[k - 1][1] <= all->written[k][0]; k++)
      ;
    if (k >= all->count || !gap)
      return k >= all->count;
    while (gap < all->count / 3)
      gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
      for (k = gap; k < all->count; k++) {
        __builtin_memcpy(row, all->written[k], sizeof row);
        for (at = k; at >= gap && all->written[at - gap][0] > row[0]; at -= gap)
          __builtin_memcpy(all->written[at], all->written[at - gap], sizeof row);
        __builtin_memcpy(all->written[at], row, sizeof row);
      }
  }
}

static int pcc_rows_apart(int arrays, ...)
{
  struct pcc_rows all = {0, 0, 0};
  long at, writes, tables, k, shape[14];
  int apart = 1, sorted = 0;
  __builtin_va_list list;

  __builtin_va_start(list, arrays);
  while (apart && arrays-- > 0) {
    at = __builtin_va_arg(list, long);
    writes = __builtin_va_arg(list, long);
    tables = __builtin_va_arg(list, long);
    for (k = 0; k < 3 * tables + 2; k++)
      shape[k] = __builtin_va_arg(list, long);
    if (!writes && !sorted++)
      apart = pcc_sort_rows(&all);
    if (apart && shape[k - 2] < shape[k - 1])
      apart = pcc_visit_rows(&all, writes, at, tables, shape);
  }
  __builtin_va_end(list);
  apart = apart && (sorted || pcc_sort_rows(&all));
  __builtin_free(all.written);
  return apart;
}

