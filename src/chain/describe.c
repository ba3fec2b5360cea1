/* The account of a chain, for people and for programs. */
#include "chain/parts.h"

#include "base/escape.h"

#include <math.h>

enum { LISTED_STATES = 40, LISTED_CLASSES = 12 };

static double first_mixed(const mxb_mixing *mixing) {
    for (size_t i = 0; i < mixing->points; i++) {
        if (mxb_is_mixed(mixing->curve[i].d)) {
            return mixing->curve[i].k;
        }
    }
    return INFINITY;
}

static void put_states(mxb_text *out, const mxb_chain *chain) {
    const mxb_classes *classes = &chain->classes;
    mxb_putf(out, "states             %zu\n", chain->states);
    mxb_putf(out, "classes            %zu%s\n", classes->count, classes->count == 1 ? " (irreducible)" : "");
    for (size_t c = 0; classes->count > 1 && c < MXB_MIN(classes->count, LISTED_CLASSES); c++) {
        mxb_put(out, c == classes->closed ? "  closed           " : "  transient        ");
        mxb_put_class(out, chain, classes, c, 10);
        mxb_put(out, "\n");
    }
    mxb_putf(out, "period             %zu\n", classes->period);
}

static void put_stationary(mxb_text *out, const mxb_chain *chain) {
    mxb_put(out, "\nStationary law\n");
    for (size_t i = 0; i < MXB_MIN(chain->states, LISTED_STATES); i++) {
        mxb_word room;
        mxb_putf(out, "  %-16.10g ", chain->stationary[i]);
        mxb_put_printable(out, mxb_state_name(chain, i, &room));
        mxb_put(out, "\n");
    }
    if (chain->states > LISTED_STATES) {
        mxb_putf(out, "  ... and %zu more, the least of all being %.6g; --format json lists them\n",
                 chain->states - LISTED_STATES, mxb_chain_least_mass(chain));
    }
}

static void put_bounds(mxb_text *out, const mxb_chain *chain) {
    const mxb_mixing *mixing = &chain->mixing;
    const double spectral = mxb_spectral_t_mix(chain);
    mxb_putf(out, "\nThe paper's bounds on t_mix, beside %s\n", mxb_grouped(first_mixed(mixing)).text);
    if (isnan(spectral)) {
        mxb_put(out,
                "  spectral         not applicable: it needs a finite, irreducible, aperiodic, reversible chain\n");
    } else {
        mxb_putf(out, "  spectral         %s = ceil(ln(4 / pi_min) / (1 - slem))\n", mxb_grouped(spectral).text);
    }
    if (isnan(mxb_ergodic_t_mix(mixing))) {
        mxb_put(out, "  ergodic          not applicable: d(k) does not fall\n");
    } else {
        mxb_putf(out, "  ergodic          %s = ceil(ln(4 N) / -ln q), from d(k) <= N q^k with N = %.4g, -ln q = %.4g\n",
                 mxb_grouped(mxb_ergodic_t_mix(mixing)).text, mixing->height, mixing->rate);
    }
}

void mxb_put_chain_text(mxb_text *out, const mxb_chain *chain) {
    const mxb_mixing *mixing = &chain->mixing;
    mxb_putf(out, "type               %s\n", chain->type->name);
    if (chain->states) {
        put_states(out, chain);
    } else {
        mxb_putf(out, "states             continuous, in %zu dimension%s\n", chain->dimension,
                 chain->dimension == 1 ? "" : "s");
    }
    mxb_putf(out, "reversible         %s\n", chain->reversible ? "yes" : "no");
    mxb_putf(out, "t_mix              %s\n", mxb_grouped(mixing->t_mix).text);
    if (mixing->caveat) {
        mxb_putf(out, "                   (%s)\n", mixing->caveat);
    }
    mxb_putf(out, "slem               %.10g (the second largest eigenvalue modulus)\n", chain->slem);
    mxb_putf(out, "relaxation time    %.8g\n", 1 / chain->gap);
    mxb_putf(out, "sum of d(k)        at most %.6g\n", mixing->d_sum);
    put_bounds(out, chain);
    if (chain->states) {
        put_stationary(out, chain);
    }
    mxb_put(out, "\nDistance from stationarity\n  k                d(k)\n");
    double next = 1;
    for (const struct mxb_distance *at = mixing->curve; at < mixing->curve + mixing->points; at++) {
        const bool is_t_mix = at->k == first_mixed(mixing);
        if (at->k >= next || is_t_mix) {
            mxb_putf(out, "  %-16s %.6g%s\n", mxb_grouped(at->k).text, at->d, is_t_mix ? "   first at most 1/4" : "");
            next = fmax(exp2(floor(log2(at->k)) + 1), isfinite(mixing->t_mix) ? mixing->t_mix / 4096 : 0);
        }
    }
}

static void put_field(mxb_text *out, const char *name, double value) {
    mxb_putf(out, ",\n  \"%s\": ", name);
    mxb_put_json_number(out, value);
}

static void put_finite_json(mxb_text *out, const mxb_chain *chain) {
    static const char *const names[] = {"labels", "stationary", "class"};
    for (size_t field = 0; field < MXB_COUNT(names); field++) {
        mxb_putf(out, ",\n  \"%s\": %s", names[field], chain->states ? "[" : "null");
        for (size_t i = 0; i < chain->states; i++) {
            mxb_word room;
            if (field == 0) {
                mxb_put_json(out, mxb_state_name(chain, i, &room));
            } else {
                mxb_put_json_number(out, field == 1 ? chain->stationary[i] : (double)chain->classes.of[i]);
            }
            mxb_put(out, i + 1 < chain->states ? ", " : "]");
        }
    }
    put_field(out, "closed_class", chain->states ? (double)chain->classes.closed : NAN);
    put_field(out, "period", chain->states ? (double)chain->classes.period : 1);
}

void mxb_put_chain_json(mxb_text *out, const mxb_chain *chain) {
    const mxb_mixing *mixing = &chain->mixing;
    mxb_putf(out, "{\n  \"type\": \"%s\"", chain->type->name);
    put_field(out, "states", chain->states ? (double)chain->states : NAN);
    put_field(out, "dimension", chain->states ? NAN : (double)chain->dimension);
    put_finite_json(out, chain);
    mxb_putf(out, ",\n  \"reversible\": %s", chain->reversible ? "true" : "false");
    put_field(out, "t_mix", mixing->t_mix);
    put_field(out, "slem", chain->slem);
    put_field(out, "t_rel", 1 / chain->gap);
    put_field(out, "d_sum", mixing->d_sum);
    put_field(out, "spectral_bound", mxb_spectral_t_mix(chain));
    put_field(out, "ergodic_bound", mxb_ergodic_t_mix(mixing));
    put_field(out, "ergodic_n", mixing->height);
    put_field(out, "ergodic_q", exp(-mixing->rate));
    mxb_put(out, ",\n  \"note\": ");
    mxb_put_json(out, mixing->caveat ? mixing->caveat : "");
    for (int field = 0; field < 2; field++) {
        mxb_putf(out, ",\n  \"%s\": [", field ? "d" : "k");
        for (size_t i = 0; i < mixing->points; i++) {
            mxb_put_json_number(out, field ? mixing->curve[i].d : mixing->curve[i].k);
            mxb_put(out, i + 1 < mixing->points ? ", " : "]");
        }
    }
    mxb_put(out, "\n}");
}
