/* The tables and sentences that the summary and the report share. They draw on the results alone.
 *
 * Tables are as in base/layout.h. Sentences are plain text, each ended by a NUL, and still need escaping. */
#ifndef MXB_REPORT_WORDS_H
#define MXB_REPORT_WORDS_H

#include "base/layout.h"
#include "results/results.h"

#define MXB_EACH_SENTENCE(sentence, list)                                                                              \
    for (const char *sentence = (list)->data;                                                                          \
         !(list)->failed && (sentence) && (sentence) < (list)->data + (list)->length;                                  \
         (sentence) += strlen(sentence) + 1) /* NOLINT(bugprone-macro-parentheses): a name */

/* The runs, the seed and the level. */
void mxb_say_scope(mxb_text *list, const mxb_results *r);
/* That the file is partial, and what it lacks; nothing if it is whole. */
void mxb_say_if_partial(mxb_text *list, const mxb_results *r);
void mxb_say_constants(mxb_text *list, const mxb_results *r, size_t c);
/* A sentence for each claim that case c refutes. */
void mxb_say_refutations(mxb_text *list, const mxb_results *r, size_t c);
/* What is undecided or not applicable, and what to beware of. */
void mxb_say_remarks(mxb_text *list, const mxb_results *r, size_t c);
/* How to read the tables. */
void mxb_say_legend(mxb_text *list, const mxb_results *r);

void mxb_tabulate_claims(mxb_text *table, const mxb_results *r, size_t c);
void mxb_tabulate_errors(mxb_text *table, const mxb_results *r, size_t c);
/* Fitted exponents across the sweep; nothing if it changes neither t_mix nor steps. */
void mxb_tabulate_trends(mxb_text *table, const mxb_results *r);
/* Each claim over all the cases. */
void mxb_tabulate_overview(mxb_text *table, const mxb_results *r);

/* Over a claim's deltas: the gravest verdict, and the delta that has it with the least slack. */
mxb_verdict mxb_worst_verdict(const mxb_results *r, size_t c, size_t claim, size_t *delta);
bool mxb_claim_ever_applies(const mxb_results *r, size_t claim);
/* "0.748 +- 0.004" */
mxb_word mxb_estimate(double value, double error);

#endif
