/* Histograms that are members of a record, updated in place and by a callee. */
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    long hits[16], lost;
    struct {
        double sum[4][4];
    } dose;
    double farthest;
} tally;

typedef struct {
    int bins;
    long count[1];
} stretched;

static void follow(long particle, tally *t)
{
    int bin = particle * particle % 19;

    if (bin >= 16) {
        t->lost++;
        return;
    }
    t->hits[bin]++;
    t->dose.sum[bin / 4][bin % 4] += 0.5 * (particle % 7);
    if (particle % 1001 > t->farthest)
        t->farthest = particle % 1001;
}

static void count(tally *t, stretched *s, long particles)
{
    for (long p = 0; p < particles; p++) /* expect: parallel */
        t->hits[p * 7 % 16] += 2;
    for (long p = 0; p < particles; p++)
        s->count[p * p % 40]++;
}

int main(void)
{
    tally t = {.hits = {5}, .lost = 3};
    stretched *s = calloc(1, sizeof *s + 40 * sizeof(long));

    for (long p = 0; p < 5000; p++) /* expect: parallel */
        follow(p, &t);
    count(&t, s, 3000);
    printf("%ld %ld %ld %g %g %ld\n", t.hits[0], t.hits[9], t.lost, t.dose.sum[1][2], t.farthest, s->count[36]);
    return 0;
}
