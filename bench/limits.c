/* machine_limits BYTES: prints one core's peak multiply-adds a second, and the bytes a second at which it reads a table
 * of that size. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __AVX512F__
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif
enum { CHAINS = 10, REPEATS = 7, ROUNDS = 20000000 };

typedef double vec __attribute__((vector_size(8 * LANES)));

static volatile double sink;

static double multiply_adds(void) {
    const vec factor = sink + (vec){0};
    vec sum[CHAINS];
    for (int i = 0; i < CHAINS; i++) {
        sum[i] = factor + (double)i;
    }
    const double began = omp_get_wtime();
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < CHAINS; i++) {
            sum[i] = sum[i] * factor + factor;
        }
    }
    for (int i = 0; i < CHAINS; i++) {
        sink = sum[i][0];
    }
    return (double)ROUNDS * CHAINS * LANES / (omp_get_wtime() - began);
}

static double reads(const vec *table, size_t count) {
    const size_t passes = 1 + 50000000 / (count + 8);
    vec sum[8] = {{0}};
    const double began = omp_get_wtime();
    for (size_t pass = 0; pass < passes; pass++) {
        for (size_t at = 0; at < count; at += 8) {
            for (size_t i = 0; i < 8; i++) {
                sum[i] += table[at + i];
            }
        }
    }
    for (size_t i = 0; i < 8; i++) {
        sink = sum[i][0];
    }
    return (double)(passes * count * sizeof(vec)) / (omp_get_wtime() - began);
}

int main(int argc, char **argv) {
    const size_t count = ((argc > 1 ? strtoul(argv[1], NULL, 10) : 0) / sizeof(vec) / 8 + 1) * 8;
    vec *table = aligned_alloc(64, count * sizeof(vec));
    if (!table) {
        return 1;
    }
    for (size_t i = 0; i < count; i++) {
        table[i] = sink + (vec){0};
    }
    double best[2] = {0, 0};
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double now[2] = {multiply_adds(), reads(table, count)};
        for (int i = 0; i < 2; i++) {
            best[i] = now[i] > best[i] ? now[i] : best[i];
        }
    }
    free(table);
    return printf("%g %g\n", best[0], best[1]) < 0;
}
