/* mxb_lemmas: the paper's auxiliary results, each computed exactly beside its printed bound, at every t of a case. */
#include "base/escape.h"
#include "base/layout.h"
#include "batch/plan.h"
#include "moments/moments.h"

#include <string.h>

static const double MOST_LEMMA_STEPS = 1e7;
static const double MOST_LEMMA_FLOPS = 2e10;

enum { A1, A1_SQUARED, A2, A3, P41, P42, C4, C5, L22, P21, LEMMAS };

static const char *const NAMES[LEMMAS] = {"Lemma A.1",       "Lemma A.1, for the squared product",
                                          "Lemma A.2",       "Lemma A.3",
                                          "Proposition 4.1", "Proposition 4.2",
                                          "Proposition C.4", "Corollary C.5",
                                          "Lemma 2.2",       "Proposition 2.1"};

/* The largest left side / right side. A lemma that was never compared does not apply. */
typedef struct {
    bool compared;
    double ratio, at;
} finding;

static void compare(finding *f, double ratio, double at) {
    if (!isnan(ratio) && (!f->compared || ratio > f->ratio)) {
        *f = (finding){true, ratio, at};
    }
}

/* Lemma A.1 bounds the product of 1 - alpha k^-theta over i < k <= t, for every i. With L(t) the logarithm of the
 * product from k = 2, and R(t) that of its bound, the worst i has the least L(i) - R(i). */
static void test_sums(const double *constant, uint64_t last, finding *found) {
    const double alpha = constant[MXB_ALPHA];
    const double theta = constant[MXB_THETA];
    const double c = theta > 0.5 && theta < 1 ? mxb_wide_value(mxb_paper_constant(theta, alpha)) : NAN;
    double gap[2] = {0, 0};
    double least[2] = {0, 0};
    double psi = 0;
    double cross = 0;
    for (uint64_t step = 1; step <= last; step++) {
        const double t = (double)step;
        const double g = pow(t, -theta);
        const double growth =
            theta == 1 ? alpha * log1p(1 / t) : 2 * alpha / (1 - theta) * t * g * expm1((1 - theta) * log1p(1 / t));
        for (int squared = 0; squared < (theta < 1 ? 2 : 1) && alpha * g < 1; squared++) {
            gap[squared] += (1 + squared) * log1p(-alpha * g) + growth;
            compare(&found[A1 + squared], exp(gap[squared] - least[squared]), t);
            least[squared] = fmin(least[squared], gap[squared]);
        }
        psi = pow(1 - alpha * g, 2) * psi + g * g;
        cross += pow(t + 1, alpha) / (t * t);
        compare(&found[A2], psi / (theta == 1 ? mxb_paper_psi_bound(alpha, t + 1) : c * pow(t + 1, -theta)), t + 1);
        compare(&found[A3], cross * pow(t + 1, -alpha) / mxb_paper_cross_bound(alpha, t + 1), t + 1);
    }
}

/* With v the sum of g_i Y_i, each shrunk by the later 1 - alpha g, Proposition 4.1 bounds the diagonal terms of E|v|^2
 * and Proposition 4.2 the others. Each state's record is its chance, and E[v] on it. */
static mxb_status test_propositions(const mxb_problem *problem, finding *found, mxb_error *error) {
    MXB_SCRATCH(scratch);
    const double *constant = problem->constant;
    const size_t n = problem->chain->states;
    const mxb_moment_form form = mxb_moment_form_of(problem);
    const size_t r = form.size;
    const double theta = constant[MXB_THETA];
    const double work = (double)(problem->chain->moves.start[n] + 4 * n) * (double)(r + 10);
    const uint64_t last = (uint64_t)fmin((double)problem->last, fmin(MOST_LEMMA_STEPS, MOST_LEMMA_FLOPS / work));
    const double scale = pow(constant[MXB_SIGMA], 2) * mxb_wide_value(mxb_paper_constant(theta, constant[MXB_ALPHA]));
    MXB_ARRAY(double, gradients, &scratch, n *r);
    MXB_ARRAY(double, records, &scratch, n *(r + 1));
    MXB_ARRAY(double, mixed, &scratch, n *(r + 1));
    form.mean_gradients(problem, gradients);
    mxb_first_law(problem, mixed);
    for (size_t i = 0; i < n; i++) {
        records[i * (r + 1)] = mixed[i];
    }
    double diagonal = 0;
    double cross = 0;
    for (uint64_t step = 1; step <= last; step++) {
        const double g = pow((double)step, -theta);
        const double q = 1 - constant[MXB_ALPHA] * g;
        diagonal *= q * q;
        cross *= q * q;
        for (size_t i = 0; i < n; i++) {
            double *record = records + i * (r + 1);
            const double *y = gradients + i * r;
            const double *row = form.frame->rows ? form.frame->rows + i * form.frame->stride : NULL;
            const double noise = row ? mxb_noise_variance(&problem->samples.noise, problem->samples.state_label[i]) *
                                           mxb_dot(r, row, row)
                                     : 0;
            diagonal += g * g * record[0] * (mxb_dot(r, y, y) + noise);
            cross += 2 * g * q * mxb_dot(r, y, record + 1);
            mxb_scale(r, q, record + 1);
            mxb_axpy(r, g * record[0], y, record + 1);
        }
        mxb_push_forward(problem->chain, r + 1, records, mixed);
        memcpy(records, mixed, n * (r + 1) * sizeof *mixed);
        const double size = scale * pow((double)step + 1, -theta);
        compare(&found[P41], diagonal / (size * (1 + 4 * constant[MXB_T_MIX])), (double)step);
        compare(&found[P42], cross / (size * 8 * constant[MXB_T_MIX]), (double)step);
    }
    return MXB_OK;
}

static mxb_status test_case(const mxb_problem *problem, finding *found, mxb_error *error) {
    const double *constant = problem->constant;
    const mxb_mixing *mixing = &problem->chain->mixing;
    const bool contracts = !problem->why_other_algorithm && !problem->learner.step && constant[MXB_ALPHA] > 0;
    const bool mixes = isfinite(mixing->t_mix) && !mixing->from_start;
    if (contracts) {
        test_sums(constant, (uint64_t)fmin((double)problem->last, MOST_LEMMA_STEPS), found);
    }
    if (contracts && mixes && mxb_moments_are_ready(problem) && constant[MXB_THETA] > 0.5 && constant[MXB_THETA] < 1 &&
        isfinite(constant[MXB_SIGMA]) && constant[MXB_SIGMA] > 0) {
        MXB_TRY(test_propositions(problem, found, error));
    }
    for (size_t i = 0; mixes && i < mixing->points && (i == 0 || mixing->curve[i].d > 1e-12); i++) {
        compare(&found[C4], mixing->curve[i].d / exp2(1 - mixing->curve[i].k / mixing->t_mix), mixing->curve[i].k);
    }
    compare(&found[C5], mixes ? mixing->d_sum / (4 * mixing->t_mix) : NAN, NAN);
    compare(&found[L22], constant[MXB_APPROXIMATION] / constant[MXB_APPROXIMATION_BOUND], NAN);
    compare(&found[P21], constant[MXB_APPROXIMATION_BETA] / constant[MXB_APPROXIMATION_BETA_BOUND], NAN);
    return MXB_OK;
}

static void put_finding(mxb_text *out, mxb_text_table *table, size_t c, size_t lemma, finding f, bool csv) {
    const char *outcome = !f.compared ? "not applicable" : f.ratio > 1 + 1e-9 ? "fails" : "holds";
    if (csv) {
        mxb_putf(out, "%zu,", c);
        mxb_put_csv(out, NAMES[lemma]);
        mxb_putf(out, ",%s,%s,%s\n", outcome, f.compared ? mxb_exact(f.ratio).text : "",
                 f.compared && !isnan(f.at) ? mxb_exact(f.at).text : "");
        return;
    }
    mxb_cell_text(table, NAMES[lemma]);
    mxb_cell_text(table, outcome);
    mxb_cell_number(table, f.compared ? f.ratio : NAN, 4);
    mxb_cell_text(table, f.compared && !isnan(f.at) ? mxb_grouped(f.at).text : "-");
    mxb_end_row(table);
}

mxb_status mxb_lemmas(const mxb_study *study, const mxb_options *options, mxb_write_fn write, void *user,
                      mxb_error *error) {
    MXB_SERIAL_BLAS();
    MXB_CASES(cases);
    MXB_TEXT(out);
    MXB_TEXT_TABLE(table);
    options = mxb_options_or_defaults(options);
    const mxb_monitor monitor = mxb_monitor_for(options);
    const bool csv = options->format == MXB_AS_CSV;
    MXB_TRY(mxb_require_format(options, "text|csv", "the lemmas are given", error));
    MXB_TRY(mxb_cases_resolve(study, study->root, false, &cases, error));
    MXB_TRY(mxb_cases_read(&cases, &monitor, error));
    MXB_TRY(mxb_blas_require_buffers(monitor.threads, error));
    MXB_TRY(mxb_cases_prepare(&cases, (mxb_preparation){.spectrum = true}, &monitor, error));
    mxb_put(&out, csv ? "case,result,outcome,ratio,at\n"
                      : "Each result of arXiv:2410.08361v2 as printed, with the largest ratio of its left side to its "
                        "right side.\n");
    for (size_t c = 0; c < cases.count; c++) {
        finding found[LEMMAS] = {{0}};
        MXB_TRY(mxb_tick(&monitor, "testing the lemmas", (double)c, (double)cases.count, error));
        MXB_TRY(test_case(&cases.item[c].problem, found, error));
        if (!csv) {
            MXB_TEXT(title);
            mxb_putf(&title, "Case %zu%s", c, cases.axes ? ": " : "");
            mxb_put_case(&title, &cases, c);
            mxb_put(&out, "\n");
            mxb_put_wrapped(&out, "", mxb_text_string(&title));
            out.failed |= title.failed;
            mxb_header_row(&table, "result|outcome|ratio|at t or k");
        }
        for (size_t lemma = 0; lemma < LEMMAS; lemma++) {
            put_finding(&out, &table, c, lemma, found[lemma], csv);
        }
        mxb_put_aligned(&out, &table, "  ");
    }
    return mxb_text_flush(&out, write, user, error);
}
