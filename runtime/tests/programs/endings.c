/* Ways for a job to end, chosen by the first argument. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "pcc_runtime.h"

#define IS(name) (strcmp(argv[1], name) == 0)

int main(int argc, char **argv)
{
    long *data, last = 0;
    if (IS("alone")) pcc_start_alone(); else pcc_start();
    printf("so far\n");
    data = malloc(64 * sizeof *data);
    if (IS("all")) exit(7);
    if (IS("root") && pcc_root()) exit(2);
    if (IS("assertion")) { fflush(stdout); assert(argc == 0); }
    if (IS("diverging") && !pcc_root()) pcc_need("endings.c:detour");

    if (pcc_loop("endings.c:loop", 0, 63, 1, -1)) {
        pcc_array(data, 1); pcc_overwrites(8, pcc_along(8, 0, 0)); pcc_divide();
    }
    for (long i = pcc_first(); i <= pcc_last(); i++) {
        if (IS("last block") && i == 63) exit(5);
        if (IS("crash") && i == 63) abort();
        last = data[i] = i;
    }
    pcc_put(pcc_final, last); pcc_end(); pcc_take(last);
    printf("last %ld, unfetched %ld\n", last, data[63]);
    return 0;
}
