#include "linalg/krylov.h"

#include "linalg/permit.h"

#include <arpack.h>
#include <math.h>
#include <string.h>

enum {
    LANCZOS_VECTORS = 16,
    MORE_LANCZOS_VECTORS = 40,
    ARNOLDI_VECTORS = 40,
    ARNOLDI_VALUES = 6,
    CACHED_SIZE = 1 << 16
};

/* ARPACK keeps the state of a solve in static variables. */
static pthread_mutex_t one_solve = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
    const mxb_eigenproblem *problem;
    bool symmetric;
    a_int n, wanted, vectors, room, request, info;
    a_int settings[11], at[14];
    double *residual, *basis, *products, *work;
} solver;

static mxb_status open_solver(mxb_arena *arena, size_t vectors, solver *s, mxb_error *error) {
    const size_t n = s->problem->size;
    vectors = MXB_MIN(vectors, n);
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
    for (uint64_t i = 0; i < n; i++) {
        uint64_t hash = (i + 1) * 0x9E3779B97F4A7C15;
        hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
        hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
        s->residual[i] = s->problem->start ? s->problem->start[i] : (double)(hash >> 11) * 0x1p-53 - 0.5;
    }
    return MXB_OK;
}

static void advance(solver *s) {
    MXB_BLAS_PERMIT();
    (s->symmetric ? dsaupd_c : dnaupd_c)(&s->request, "I", s->n, s->symmetric ? "SA" : "LM", s->wanted,
                                         s->problem->tolerance, s->residual, s->vectors, s->basis, s->n, s->settings,
                                         s->at, s->products, s->work, s->room, &s->info);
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

/* The Ritz values that have converged come first. */
mxb_status mxb_least_eigenvalue(const mxb_eigenproblem *problem, mxb_eigenvalue *found, mxb_error *error) {
    MXB_SCRATCH(scratch);
    solver s = {problem, true, .wanted = 1};
    MXB_TRY(open_solver(&scratch, problem->size > CACHED_SIZE ? LANCZOS_VECTORS : MORE_LANCZOS_VECTORS, &s, error));
    pthread_mutex_lock(&one_solve);
    const mxb_status status = iterate(&s, found, error);
    pthread_mutex_unlock(&one_solve);
    if (found->converged) {
        found->value = s.work[s.at[5] - 1];
        found->residual = s.work[s.at[6] - 1];
    }
    return status;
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
    found->value = hypot(real[largest], imaginary[largest]);
    if (vector && found->converged) {
        memcpy(vector, vectors + largest * n, n * sizeof *vector);
    }
    return MXB_OK;
}

/* Several are sought, since the first to converge need not be the largest. */
mxb_status mxb_largest_eigenvalue(const mxb_eigenproblem *problem, mxb_eigenvalue *found, double *vector,
                                  mxb_error *error) {
    MXB_SCRATCH(scratch);
    solver s = {problem, false, .wanted = ARNOLDI_VALUES};
    MXB_TRY(open_solver(&scratch, ARNOLDI_VECTORS, &s, error));
    pthread_mutex_lock(&one_solve);
    mxb_status status = iterate(&s, found, error);
    status = status == MXB_OK && found->converged ? take_largest(&s, found, vector, error) : status;
    pthread_mutex_unlock(&one_solve);
    return status;
}
