/* The macros under the oldest standard, with every warning on. */
#include "pcc_runtime.h"

unsigned count(unsigned long n)
{
    double local[4] = {0};
    register unsigned total = 0;
    pcc_scoped(local, 0, sizeof local);
    pcc_register(&n, 0, sizeof n);
    if (pcc_loop("c89.c:10", 0, n - 1, 1, -1)) {
        pcc_require(n);
        pcc_array(local, 1);
        pcc_reads(8);
        pcc_leaves(8, pcc_at(8), pcc_divided(8, 1, 0, 1, n, 2));
        pcc_divide();
    }
    pcc_prepare(pcc_sum, total);
    pcc_put(pcc_sum, total);
    pcc_end();
    pcc_take(total);
    return total;
}
