/* The kinds of remark that a case may get. */
#ifndef MXB_REPORT_REMARKS_H
#define MXB_REPORT_REMARKS_H

#include "report/words.h"

typedef enum { MXB_DETAIL, MXB_WARNING, MXB_WARNING_IF_FAILED } mxb_remark_weight;

typedef struct {
    void (*of_case)(mxb_text *list, const mxb_results *r, size_t c);
    mxb_remark_weight weight;
    bool of_errors; /* and so not for a claim that was tested against a file */
    void (*of_claim)(mxb_text *list, const mxb_results *r, size_t c, size_t claim);
} mxb_remark;

extern const mxb_remark mxb_remarks[];
extern const size_t mxb_remark_count;

/* How often to ask for it in a case: once for each claim, once, or never. */
size_t mxb_subjects_of(const mxb_remark *kind, const mxb_results *r);
void mxb_say_remark(mxb_text *list, const mxb_remark *kind, const mxb_results *r, size_t c, size_t claim);
/* Why claims do not apply, and what verdicts rest on. wanted[claim] chooses among them, unless it is NULL. */
void mxb_say_notes(mxb_text *list, const mxb_results *r, size_t c, const bool *wanted);

#endif
