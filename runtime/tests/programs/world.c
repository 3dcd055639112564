/* Input, files, clocks and the environment. Whatever a rank sees goes into a hash that all must agree on. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include "pcc_runtime.h"

static unsigned long seen;
static void see(long value) { seen = seen * 31 + value; }
static void show(const char *name, long value) { see(value); printf("%s %ld\n", name, value); }

static void agree(void)
{
    unsigned long least = seen, most = seen;
    if (pcc_loop("world.c:agree", 1, 64, 1, -1)) pcc_divide();
    pcc_put(pcc_min, least); pcc_put(pcc_max, most); pcc_end(); pcc_take(least); pcc_take(most);
    printf("ranks agree %d\n", least == most);
}

static void streams(void)
{
    char *line = malloc(2);
    size_t size = 2;
    long number, sum = 0;
    fpos_t mark;
    FILE *file = fopen("numbers", "w+");
    for (number = 0; number < 30000; number++)
        if (pcc_root()) fprintf(file, "%ld\n", number);
    show("written", ftell(file));
    rewind(file);
    while (fscanf(file, "%ld", &number) == 1) sum += number;
    show("sum", sum); show("end", feof(file)); show("error", ferror(file));
    fseek(file, -12, SEEK_END); fgetpos(file, &mark);
    show("line", getline(&line, &size, file)); show("number", atol(line)); show("position", ftell(file));
    fsetpos(file, &mark);
    if (pcc_root()) fputs("7", file), fflush(file);
    show("next", getc(file));
    file = freopen("numbers", "a+", file);
    fputs("appended once\n", file);
    fseek(file, -26, SEEK_END);
    show("changed", atol(fgets(line, size, file)));
    show("closed", fclose(file));
    show("missing", fopen("missing", "r") == NULL); show("errno", errno);

    file = popen("echo 42; exit 3", "r");
    show("piped", fscanf(file, "%ld", &number) == 1 ? number : -1); show("status", pclose(file));
    freopen("numbers", "r", stdin);
    show("first", getchar());
    free(line);
}

static void descriptors(void)
{
    char name[] = "scratchXXXXXX", text[6] = "";
    struct stat status;
    int descriptor = mkstemp(name);
    see(name[8]);
    show("wrote", write(descriptor, "hello", 5));
    lseek(descriptor, 1, SEEK_SET);
    show("read", read(descriptor, text, 5)); show("text", text[3]);
    fstat(descriptor, &status); show("size", status.st_size);
    show("closed", close(descriptor)); show("renamed", rename(name, "kept")); show("removed", remove("kept"));
    show("again", remove("kept")); show("errno", errno);
    system("echo once >> log"); stat("log", &status); show("log", status.st_size); unlink("log");
}

int main(void)
{
    int a, b;
    long noise;
    struct timeval now;
    pcc_start();
    atexit(agree);
    show("random", rand());
    show("input", scanf("%d %d", &a, &b)); show("product", a * b);
    gettimeofday(&now, NULL); getrandom(&noise, sizeof noise, 0);
    see(now.tv_usec); see(noise); see(clock()); see(time(NULL)); see(getpid()); see(*getcwd(NULL, 0));
    see(getenv("PMI_RANK") ? atoi(getenv("PMI_RANK")) : 0); see(getenv("PMIX_RANK") ? atoi(getenv("PMIX_RANK")) : 0);
    streams();
    descriptors();
    return 0;
}
