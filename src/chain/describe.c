/* The account of a chain, for people and for programs. */
#include "chain/parts.h"

#include "base/escape.h"
#include "base/json.h"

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
    if (chain->whole.states) {
        mxb_putf(out, "left out           %zu, outside the largest component\n", chain->whole.states - chain->states);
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
    if (isnan(spectral) && chain->reversible && isnan(chain->slem)) {
        mxb_put(out, "  spectral         not known: slem was not found\n");
    } else if (isnan(spectral)) {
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
    if (mixing->points == 0) {
        mxb_putf(out, "t_mix              unknown\n                   (%s)\n", mixing->caveat);
        return;
    }
    mxb_putf(out, "reversible         %s\n", chain->reversible ? "yes" : "no");
    if (mixing->bounded) {
        mxb_putf(out, "t_mix              from %s to %s\n", mxb_grouped(mixing->low).text,
                 mxb_grouped(mixing->high).text);
    } else {
        mxb_putf(out, "t_mix              %s\n", mxb_grouped(mixing->t_mix).text);
    }
    if (mixing->caveat) {
        mxb_putf(out, "                   (%s)\n", mixing->caveat);
    }
    if (!isnan(chain->slem)) {
        mxb_putf(out, "slem               %.10g (the second largest eigenvalue modulus)\n", chain->slem);
        mxb_putf(out, "relaxation time    %.8g\n", 1 / chain->gap);
    }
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

static void set_states(mxb_json *json, const mxb_chain *chain) {
    const bool finite = chain->states > 0;
    mxb_json_set_number(json, "states", finite ? (double)chain->states : NAN);
    mxb_json_set_number(json, "dimension", finite ? NAN : (double)chain->dimension);
    if (!finite) {
        mxb_json_set_null(json, "labels");
        mxb_json_set_null(json, "stationary");
        mxb_json_set_null(json, "class");
    }
    for (size_t i = 0; i < chain->states; i++) {
        mxb_word room;
        mxb_json_append_text(json, "labels", mxb_state_name(chain, i, &room));
        mxb_json_append_number(json, "stationary", chain->stationary[i]);
        mxb_json_append_number(json, "class", (double)chain->classes.of[i]);
    }
    mxb_json_set_number(json, "closed_class", finite ? (double)chain->classes.closed : NAN);
    mxb_json_set_number(json, "period", finite ? (double)chain->classes.period : 1);
}

void mxb_put_chain_json(mxb_text *out, const mxb_chain *chain) {
    const mxb_mixing *mixing = &chain->mixing;
    MXB_JSON(json);
    mxb_json_set_text(&json, "type", chain->type->name);
    set_states(&json, chain);
    if (mixing->points == 0) {
        mxb_json_set_null(&json, "reversible");
        mxb_json_set_null(&json, "k");
        mxb_json_set_null(&json, "d");
    } else {
        mxb_json_set_flag(&json, "reversible", chain->reversible);
    }
    mxb_json_set_number(&json, "t_mix", mixing->t_mix);
    mxb_json_set_number(&json, "t_mix_low", mixing->low);
    mxb_json_set_number(&json, "t_mix_high", mixing->high);
    mxb_json_set_number(&json, "slem", chain->slem);
    mxb_json_set_number(&json, "t_rel", 1 / chain->gap);
    mxb_json_set_number(&json, "d_sum", mixing->d_sum);
    mxb_json_set_number(&json, "spectral_bound", mxb_spectral_t_mix(chain));
    mxb_json_set_number(&json, "ergodic_bound", mxb_ergodic_t_mix(mixing));
    mxb_json_set_number(&json, "ergodic_n", mixing->height);
    mxb_json_set_number(&json, "ergodic_q", exp(-mixing->rate));
    mxb_json_set_text(&json, "note", mixing->caveat ? mixing->caveat : "");
    for (size_t i = 0; i < mixing->points; i++) {
        mxb_json_append_number(&json, "k", mixing->curve[i].k);
        mxb_json_append_number(&json, "d", mixing->curve[i].d);
    }
    mxb_put_json(out, &json, MXB_INDENTED);
}
