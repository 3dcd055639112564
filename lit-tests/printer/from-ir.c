// C printed from its operations keeps comments, preprocessor lines, named constants and parentheses.
// RUN: split-file %s %t
// RUN: pcc --target=serial --print=ir --emit=source %t/in.c | diff - %t/out.c

//--- in.c
#define N 8
struct cell { int *next; };

int sum(struct cell *c, int a[N])
{
    int i,s=0;
    // Downwards.
#pragma GCC ivdep
    for(i=N-1;i>=0;i-=2) s+=(a[i]+1)*- -*c->next; // why
#ifdef NEVER
    s = 0;
#endif
    if(s>9) return 9; else if(s<0) s=0;
    return s;
}
//--- out.c
#define N 8
struct cell { int *next; };

int sum(struct cell *c, int a[N])
{
    int i, s = 0;
    // Downwards.
#pragma GCC ivdep
    for (i = N - 1; i >= 0; i -= 2) {
        s += (a[i] + 1) * - -*c->next; // why
    }
#ifdef NEVER
    s = 0;
#endif
    if (s > 9) {
        return 9;
    } else if (s < 0) {
        s = 0;
    }
    return s;
}
