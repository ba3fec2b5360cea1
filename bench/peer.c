/* The peer in plain C: OpenMP over runs, and two cblas_ddot calls a step.
 *
 * peer_c WORK RUNS reads the file that workloads.py writes. It prints the seconds that the runs took, and then each
 * run's squared initial and sampling error at the last t. */
#include <cblas.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t states, width, steps, times;
    double noise;
    const double *gram, *label, *target, *successor, *start, *time, *scale, *gain;
} work;

static uint64_t split_mix(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

/* `own` has room for e and u, and twice for both errors at each recorded time. */
static void run(const work *w, uint64_t seed, double *own, double *squares) {
    const size_t n = w->states;
    double *e = own;
    double *u = own + n;
    double *kept = own + 2 * n;
    double *image = kept + 2 * w->times * n;
    uint64_t state = split_mix(&seed);
    size_t x = (size_t)w->start[split_mix(&state) % 65536];
    for (size_t i = 0; i < n; i++) {
        e[i] = -w->target[i];
        u[i] = w->target[i];
    }
    for (size_t time = 0, k = 0; time < w->times; time++) {
        for (const size_t end = (size_t)w->time[time] - 1; k < end; k++) {
            const uint64_t bits = split_mix(&state);
            const double y = w->label[x] + w->noise * (double)(int32_t)bits * 0x1p-31;
            const double *row = w->gram + x * n;
            const double at_e = cblas_ddot((blasint)n, row, 1, e, 1);
            const double at_u = cblas_ddot((blasint)n, row, 1, u, 1);
            e[x] -= w->gain[k] * w->scale[k] * at_e;
            u[x] -= w->gain[k] * (w->scale[k] * at_u - y);
            const double *moves = w->successor + x * (w->width + 1); /* their number, and then each, equally likely */
            x = (size_t)moves[1 + ((bits >> 32) * (uint64_t)moves[0] >> 32)];
        }
        for (size_t i = 0; i < n; i++) {
            kept[2 * time * n + i] = w->scale[k] * e[i];
            kept[(2 * time + 1) * n + i] = w->scale[k] * u[i] - w->target[i];
        }
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (blasint)(2 * w->times), (blasint)n, (blasint)n, 1, kept,
                (blasint)n, w->gram, (blasint)n, 0, image, (blasint)n);
    for (size_t i = 0; i < 2 * w->times; i++) {
        squares[i % 2] = cblas_ddot((blasint)n, kept + i * n, 1, image + i * n, 1);
    }
}

static double *read_work(const char *path, work *w) {
    FILE *file = fopen(path, "rb");
    double head[6];
    if (!file) {
        return NULL;
    }
    double *data = fread(head, sizeof head, 1, file) == 1 ? malloc((size_t)head[5] * sizeof *data) : NULL;
    const int whole = data && fread(data, sizeof *data, (size_t)head[5], file) == (size_t)head[5];
    if (fclose(file) != 0 || !whole) {
        free(data);
        return NULL;
    }
    *w = (work){(size_t)head[0], (size_t)head[1], (size_t)head[2], (size_t)head[3], head[4], .gram = data};
    w->label = w->gram + w->states * w->states;
    w->target = w->label + w->states;
    w->successor = w->target + w->states;
    w->start = w->successor + w->states * (w->width + 1);
    w->time = w->start + 65536;
    w->scale = w->time + w->times;
    w->gain = w->scale + w->steps;
    return data;
}

int main(int argc, char **argv) {
    work w;
    double *data = argc == 3 ? read_work(argv[1], &w) : NULL;
    const long runs = data ? strtol(argv[2], NULL, 10) : 0;
    double *squares = runs > 0 ? calloc((size_t)runs, 2 * sizeof *squares) : NULL;
    if (!squares) {
        free(data);
        return 2;
    }
    const double began = omp_get_wtime();
#pragma omp parallel /* within which the OpenMP build of OpenBLAS uses one thread */
    {
        double *own = malloc((4 * w.times + 2) * w.states * sizeof *own);
#pragma omp for schedule(dynamic)
        for (long r = 0; r < runs; r++) {
            double last[2] = {0, 0};
            if (own) {
                run(&w, (uint64_t)r, own, last);
            }
            memcpy(squares + 2 * r, last, sizeof last);
        }
        free(own);
    }
    int failed = printf("%.6f\n", omp_get_wtime() - began) < 0;
    for (long r = 0; r < runs; r++) {
        failed |= printf("%.17g %.17g\n", squares[2 * r], squares[2 * r + 1]) < 0;
    }
    free(squares);
    free(data);
    return failed;
}
