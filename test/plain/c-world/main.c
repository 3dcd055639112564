/* Input, files, clocks and the exit status. */
#define _POSIX_C_SOURCE 200809L /* for clock_gettime */
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double a[20], b[20];

static void farewell(void)
{
    fprintf(stderr, "farewell\n");
}

int main(void)
{
    int n, used, missing = -5;
    short small;
    float scale;
    char word[16], letters[3] = "--", set[16], line[64];
    struct timespec start, end;

    atexit(farewell);
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (scanf("%d %hd %*d %f %15s %2c %[]a-z]%n 100%%", &n, &small, &scale, word, letters, set, &used) != 6)
        return 1;
    assert(n <= 20);
    for (int i = 0; i < n; i++)
        a[i] = i * scale + small + word[1] + letters[1] + set[2] + used;
    printf("%d\n", scanf("%lf %d", &a[n - 2], &missing));
    while (fgets(line, sizeof line, stdin))
        for (int i = 0; i < n; i++)
            a[i] += line[0] + missing + rand() % 7;

    FILE *file = fopen("numbers", "w+b");
    fwrite(a, sizeof *a, n, file);
    long bytes = ftell(file);
    fseek(file, 0, SEEK_SET);
    size_t got = fread(b, sizeof *b, 20, file);
    int has_ended = feof(file);
    fclose(file);
    int removed = remove("numbers");
    int is_missing = !fopen("numbers", "r") && errno == ENOENT;
    double total = 0;
    for (int i = 0; i < n; i++)
        total += b[i] * (i + 1) + bytes + got + has_ended + removed + is_missing;
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.1f %d\n", total, end.tv_sec >= start.tv_sec && time(NULL) > 0 && clock() >= 0);
    exit(4);
}
