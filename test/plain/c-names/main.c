/* Names that C's library has too, in a program that includes none of their headers. */
#include <stdio.h>

enum { LINE_MAX = 80 };
typedef struct { int id; } key_t;
typedef struct { int depth; } stack_t;

extern double time;
void send(int amount);
static double signal[40];

static long random(void)
{
    static long state = 1;
    return state = state * 75 % 65537;
}

int main(void)
{
    key_t key = {3};
    stack_t stack = {LINE_MAX};
    for (int step = 0; step < 3; step++) {
        send(step);
        for (int i = 0; i < 40; i++)
            signal[i] += i * time + key.id;
    }
    printf("%g %ld %d\n", signal[39], random(), stack.depth);
    return 0;
}
