// Periodic and clamped neighbours in interleaved arrays that hang from a record, and rows of uneven cost.
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int nx, ny;
    double *from, *to;
    unsigned char **rows;
} Lattice;

static const int dx[3] = {0, 1, -1}, dy[3] = {1, -1, 0};

#define AT(x, y, q) (((y) * l->nx + (x)) * 3 + (q))

static int clamp(int at, int last) { return at < 0 ? 0 : at > last ? last : at; }

static void stream(Lattice *l) {
    for (int y = 0; y < l->ny; y++) // expect: parallel
        for (int x = 0; x < l->nx; x++)
            for (int q = 0; q < 3; q++)
                l->to[AT(x, y, q)] =
                    l->from[AT((x - dx[q] + l->nx) % l->nx, (y - dy[q] + l->ny) % l->ny, q)] + q;
}

static void blur(int ny, int nx, double in[ny][nx], double out[ny][nx], int reach) {
    for (int y = 0; y < ny; y++) // expect: parallel
        for (int x = 0; x < nx; x++) {
            out[y][x] = 0;
            for (int d = -reach; d <= reach; d++)
                out[y][x] += in[clamp(y + d, ny - 1)][clamp(x - d, nx - 1)];
        }
}

static void halve(const Lattice *l) {
    for (int y = 0; y < l->ny; y++) // expect: parallel
        for (int x = 0; x < l->nx; x++) {
            int steps = 0;
            for (double left = l->from[AT(x, y, 0)]; left > 1; left /= 2)
                steps++;
            l->rows[y][x] = steps;
        }
}

int main(void) {
    Lattice lattice, *l = &lattice;
    l->nx = 13;
    l->ny = 11;
    l->from = malloc(3 * 13 * 11 * sizeof(double));
    l->to = malloc(3 * 13 * 11 * sizeof(double));
    l->rows = malloc(11 * sizeof *l->rows);
    for (int y = 0; y < 11; y++)
        l->rows[y] = malloc(13);
    for (int i = 0; i < 3 * 13 * 11; i++)
        l->from[i] = i * i % 17;
    for (int reach = 0; reach < 5; reach++) {
        stream(l);
        blur(l->ny, 3 * l->nx, (void *)l->to, (void *)l->from, reach * reach);
    }
    halve(l);
    for (int y = 0; y < l->ny; y++)
        printf("%.0f %.0f %d\n", l->from[AT(y, y, 1)], l->to[AT(0, y, 2)], l->rows[y][y]);
    return 0;
}
