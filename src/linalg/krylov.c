#include "linalg/krylov.h"

#include "linalg/permit.h"

#include <arpack.h>
#include <math.h>
#include <string.h>

enum { ARNOLDI_VECTORS = 40, ARNOLDI_VALUES = 6 };

/* ARPACK keeps the state of a solve in static variables. */
static pthread_mutex_t one_solve = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
    const mxb_eigenproblem *problem;
    a_int n, wanted, vectors, room, request, info;
    a_int settings[11], at[14];
    double *residual, *basis, *products, *work;
} solver;

void mxb_scrambled_start(size_t size, double *start) {
    for (uint64_t i = 0; i < size; i++) {
        uint64_t hash = (i + 1) * 0x9E3779B97F4A7C15;
        hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
        hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
        start[i] = (double)(hash >> 11) * 0x1p-53 - 0.5;
    }
}

static mxb_status open_solver(mxb_arena *arena, solver *s, mxb_error *error) {
    const size_t n = s->problem->size;
    const size_t vectors = MXB_MIN(ARNOLDI_VECTORS, n);
    MXB_TRY(
        mxb_require_memory(8.0 * (double)(n * (vectors + 4)), "the chain's eigenvalues", "use fewer states", error));
    s->n = (a_int)n;
    s->vectors = (a_int)vectors;
    s->room = s->vectors * (3 * s->vectors + 8);
    s->info = s->settings[0] = s->settings[6] = 1; /* a given start, exact shifts, and the plain eigenproblem */
    s->settings[2] = INT32_MAX;                    /* restarts; it is the products that are counted */
    MXB_NEW(s->residual, arena, n);
    MXB_NEW(s->basis, arena, n * vectors);
    MXB_NEW(s->products, arena, 3 * n);
    MXB_NEW(s->work, arena, (size_t)s->room);
    if (s->problem->start) {
        memcpy(s->residual, s->problem->start, n * sizeof *s->residual);
    } else {
        mxb_scrambled_start(n, s->residual);
    }
    return MXB_OK;
}

static void advance(solver *s) {
    MXB_BLAS_PERMIT();
    dnaupd_c(&s->request, "I", s->n, "LM", s->wanted, s->problem->tolerance, s->residual, s->vectors, s->basis, s->n,
             s->settings, s->at, s->products, s->work, s->room, &s->info);
}

/* ARPACK asks for one product at a time, and counts positions from 1. */
static mxb_status iterate(solver *s, mxb_eigenvalue *found, mxb_error *error) {
    *found = (mxb_eigenvalue){0};
    for (advance(s); (s->request == 1 || s->request == -1) && found->products < s->problem->most_products; advance(s)) {
        MXB_TRY(s->problem->apply(s->problem->context, s->products + s->at[0] - 1, s->products + s->at[1] - 1, error));
        found->products++;
    }
    found->converged = s->request == 99 && s->info == 0;
    return MXB_OK;
}

static mxb_status take_largest(solver *s, mxb_eigenvalue *found, double *vector, mxb_error *error) {
    MXB_SCRATCH(scratch);
    a_int select[ARNOLDI_VECTORS] = {0};
    double real[ARNOLDI_VECTORS] = {0};
    double imaginary[ARNOLDI_VECTORS] = {0};
    double work[3 * ARNOLDI_VECTORS];
    const size_t n = s->problem->size;
    MXB_ARRAY(double, vectors, &scratch, vector ? n *(ARNOLDI_VALUES + 2) : 1);
    MXB_BLAS_PERMIT();
    dneupd_c(vector != NULL, "A", select, real, imaginary, vectors, s->n, 0, 0, work, "I", s->n, "LM", s->wanted,
             s->problem->tolerance, s->residual, s->vectors, s->basis, s->n, s->settings, s->at, s->products, s->work,
             s->room, &s->info);
    size_t largest = 0;
    for (size_t i = 1; i < ARNOLDI_VALUES + 1; i++) {
        largest = hypot(real[i], imaginary[i]) > hypot(real[largest], imaginary[largest]) ? i : largest;
    }
    found->converged = s->info == 0;
    found->modulus = hypot(real[largest], imaginary[largest]);
    if (vector && found->converged) {
        memcpy(vector, vectors + largest * n, n * sizeof *vector);
    }
    return MXB_OK;
}

/* Several are sought, since the first to converge need not be the largest. */
mxb_status mxb_largest_eigenvalue(const mxb_eigenproblem *problem, mxb_eigenvalue *found, double *vector,
                                  mxb_error *error) {
    MXB_SCRATCH(scratch);
    solver s = {problem, .wanted = ARNOLDI_VALUES};
    MXB_TRY(open_solver(&scratch, &s, error));
    pthread_mutex_lock(&one_solve);
    mxb_status status = iterate(&s, found, error);
    status = status == MXB_OK && found->converged ? take_largest(&s, found, vector, error) : status;
    pthread_mutex_unlock(&one_solve);
    return status;
}
