/* Which row of the data belongs to each state. */
#ifndef MXB_MODEL_REGRESSION_ROWS_H
#define MXB_MODEL_REGRESSION_ROWS_H

#include "model/regression/data.h"
#include "table/columns.h"

struct mxb_data_table {
    mxb_columns columns;
    mxb_records records;
};

static inline bool mxb_data_names_states(const mxb_data *data) {
    return data->state && !mxb_same(data->state, "none");
}

/* By the table's column of states, by the array's labels, or else in order. */
mxb_status mxb_match_rows(const mxb_data *data, const mxb_grid *array, const mxb_chain *chain, size_t *row_of,
                          mxb_error *error);

#endif
