/* The records of a distributed array hold addresses, which differ from rank to rank. */
#include <stdio.h>

struct cell {
    double x, y;
    const char *name;
};

static struct cell cells[40];
static const char *names[] = {"even", "odd"};

int main(void)
{
    for (int i = 0, k = 0; i < 40; i++, k = 1 - k)
        cells[i].name = names[k];
    for (int i = 0; i < 40; i++) /* expect: parallel */
        cells[i].x = 2.0 * i;
    for (int i = 1; i < 39; i++) /* expect: parallel */
        cells[i].y = cells[i - 1].x + cells[i + 1].x;
    for (int i = 0; i < 40; i++)
        printf("%g %s\n", cells[i].y, cells[i].name);
    return 0;
}
