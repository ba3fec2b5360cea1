/* What exact moments will cost, before the problem is built. */
#include "moments/moments.h"

static const double CYCLES_A_SECOND = 3e9;

bool mxb_needs_moment_part(const mxb_problem *problem, size_t part) {
    const bool *measured = problem->measured;
    if (part >= MXB_PADDED_PARTS) {
        bool certified = false;
        for (mxb_error_kind kind = 0; kind < MXB_ERROR_KINDS; kind++) {
            certified |=
                problem->certifies[kind] && measured[kind] && mxb_moment_part_of(kind) == part - MXB_PADDED_PARTS;
        }
        return certified && mxb_needs_moment_part(problem, part - MXB_PADDED_PARTS);
    }
    return part == MXB_AVERAGE_PART
               ? problem->exact_averages
               : measured[part] || (part == MXB_TOTAL && (measured[MXB_PREDICTION] || measured[MXB_WEIGHTED]));
}

size_t mxb_moment_sums(const mxb_problem *problem) {
    return problem->average == MXB_AVERAGE_TAIL ? mxb_open_tail_averages(problem) : problem->average == MXB_AVERAGE_ALL;
}

static double moves_of(const mxb_chain *chain) {
    return (double)chain->moves.start[chain->states];
}

/* Of a record of the joint recursion. */
static double joint_rows(const mxb_problem *problem, size_t sums) {
    return 1 + (double)((1 + sums) * (1 + mxb_moment_form_of(problem).size));
}

/* Of one step of it, in vectors of that width. */
static double joint_cycles(const mxb_problem *problem, size_t sums, double width) {
    const mxb_moment_form form = mxb_moment_form_of(problem);
    const mxb_move_form *of_moves = problem->samples.moves;
    const size_t states = problem->chain->states;
    const double blocks = ceil((double)form.size / width);
    const double samples = (double)(of_moves ? of_moves->within.moves.start[states] : states);
    const double mixed =
        !of_moves ? moves_of(problem->chain)
                  : samples + (double)(mxb_moves_lie_apart(of_moves) ? of_moves->between.moves.start[states] : 0);
    const double a_row = 12 + blocks * (3 + (form.matrices ? (double)form.size : 0));
    const double rows = joint_rows(problem, sums);
    return samples * (60 + (rows + (double)form.size) * a_row) +
           (mixed + 3 * (double)states) * (5 + 1.5 * rows * blocks);
}

static double joint_bytes(const mxb_problem *problem, size_t sums) {
    const double padded = (double)mxb_round_up(mxb_moment_form_of(problem).size, MXB_ROW_ALIGNMENT);
    return 16 * (double)(problem->chain->states + 1) * joint_rows(problem, sums) * padded;
}

static bool is_joint_cheap(const mxb_problem *problem, size_t sums, double parts) {
    return parts * (double)problem->last * joint_cycles(problem, sums, 4) <= 3e9 && joint_bytes(problem, sums) <= 1e8;
}

bool mxb_exact_averages_are_cheap(const mxb_problem *problem) {
    return is_joint_cheap(problem, mxb_moment_sums(problem), 1);
}

double mxb_moment_part_seconds(const mxb_problem *problem, size_t part, mxb_simd_level level) {
    part %= MXB_PADDED_PARTS;
    if (part == MXB_AVERAGE_PART || problem->samples.moves) {
        const size_t sums = part == MXB_AVERAGE_PART ? mxb_moment_sums(problem) : 0;
        return (double)problem->last * joint_cycles(problem, sums, (double)mxb_simd_width(level)) / CYCLES_A_SECOND;
    }
    const mxb_moment_form form = mxb_moment_form_of(problem);
    const double states = (double)problem->chain->states;
    const double width = (double)mxb_simd_width(level);
    const double blocks = ceil((double)form.size / width);
    const double vectors = width * blocks * (blocks + 1) / 2; /* of one state's S */
    const double products = form.matrices ? (double)form.size * (2 * vectors + (double)form.size) : 0;
    const double cycles = states * (40 + 4.5 * vectors + products) + moves_of(problem->chain) * (4 + vectors);
    return (double)problem->last * cycles / CYCLES_A_SECOND;
}

double mxb_moments_bytes(const mxb_problem *problem) {
    if (problem->exact_averages || problem->samples.moves) {
        return joint_bytes(problem, problem->exact_averages ? mxb_moment_sums(problem) : 0);
    }
    const double padded = (double)mxb_round_up(mxb_moment_form_of(problem).size, MXB_ROW_ALIGNMENT);
    return 8 * (double)problem->chain->states * padded * (padded / 2 + 30) + 20 * moves_of(problem->chain);
}

/* Which cases get the moment bound is part of a study's meaning. So this counts the operations of the plain recursion,
 * and must not follow the speed of the code. */
bool mxb_moments_are_cheap(const mxb_problem *problem) {
    if (mxb_chain_is_large(problem->chain)) {
        return false;
    }
    if (problem->samples.moves) {
        return is_joint_cheap(problem, 0, MXB_AVERAGE_PART);
    }
    const mxb_moment_form form = mxb_moment_form_of(problem);
    const double states = (double)problem->chain->states;
    const double r = (double)form.size;
    const double length = 1 + r + r * (r + 1) / 2;
    const double update = 150 + (form.matrices ? 6 * r * r * (r + 4) : 14 * length);
    const double step = states * update + moves_of(problem->chain) * (20 + 2 * length);
    return MXB_AVERAGE_PART * (double)problem->last * step <= 2e10 && 16 * states * length <= 1e8;
}
