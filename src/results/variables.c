#include "results/variables.h"

#include <string.h>

#define DIMENSIONS(...)                                                                                                \
    { __VA_ARGS__ }

static const mxb_variable TABLE[] = {
#define VARIABLE(field, path, type, presence, dimensions, meaning)                                                     \
    {path, meaning, offsetof(mxb_results, field), MXB_##type, DIMENSIONS dimensions, MXB_##presence},
#include "results/variable_rows.h"
#undef VARIABLE
};

#define ATTRIBUTE(name, field, kind)                                                                                   \
    { name, offsetof(mxb_results, field), kind }

const mxb_attribute mxb_attributes[] = {
    ATTRIBUTE("stream_version", stream_version, MXB_COUNTS),
    {"bounds_version", offsetof(mxb_results, bounds_version), MXB_COUNTS, true},
    ATTRIBUTE("title", title, MXB_TEXTS),
    ATTRIBUTE("study", study, MXB_TEXTS),
    ATTRIBUTE("command", command, MXB_TEXTS),
    ATTRIBUTE("seed", seed, MXB_TEXTS),
    ATTRIBUTE("confidence", confidence, MXB_REALS),
    ATTRIBUTE("runs_asked", runs_asked, MXB_COUNTS),
    ATTRIBUTE("looks", looks, MXB_COUNTS),
    ATTRIBUTE("extended", extended, MXB_COUNTS),
    ATTRIBUTE("version", version, MXB_TEXTS),
    ATTRIBUTE("engine", engine, MXB_TEXTS),
    ATTRIBUTE("instruction_set", isa, MXB_TEXTS),
    ATTRIBUTE("blas_core", blas_core, MXB_TEXTS),
    ATTRIBUTE("cpu", cpu, MXB_TEXTS),
    ATTRIBUTE("seconds", seconds, MXB_REALS),
    ATTRIBUTE("setup_seconds", setup_seconds, MXB_REALS),
    {0},
};

size_t mxb_variable_count(const mxb_results *r) {
    return MXB_COUNT(TABLE) + r->constants.count;
}

mxb_variable mxb_variable_at(const mxb_results *r, size_t index) {
    if (index < MXB_COUNT(TABLE)) {
        return TABLE[index];
    }
    const mxb_named_constant *constant = &r->constants.item[index - MXB_COUNT(TABLE)];
    return (mxb_variable){.path = constant->name,
                          .meaning = constant->meaning,
                          .type = constant->whole ? MXB_COUNTS : MXB_REALS,
                          .dim = {MXB_CASE},
                          .constant = constant};
}

const char *mxb_dim_name(mxb_dim dim) {
    return TABLE[dim - MXB_CASE].path;
}

size_t mxb_variable_rank(const mxb_variable *variable) {
    size_t rank = 0;
    while (rank < MXB_COUNT(variable->dim) && variable->dim[rank] != MXB_NO_DIM) {
        rank++;
    }
    return rank;
}

bool mxb_variable_has(const mxb_variable *variable, mxb_dim dim) {
    for (size_t i = 0; i < MXB_COUNT(variable->dim); i++) {
        if (variable->dim[i] == dim) {
            return true;
        }
    }
    return false;
}

double mxb_variable_length(const mxb_variable *variable, const size_t size[MXB_DIMS]) {
    double length = 1;
    for (size_t i = 0; i < mxb_variable_rank(variable); i++) {
        length *= (double)size[variable->dim[i]];
    }
    return length;
}

size_t mxb_variable_item_size(const mxb_variable *variable) {
    return variable->type == MXB_RANGE_BLOBS  ? sizeof(mxb_ranges)
           : variable->type == MXB_BYTE_BLOBS ? sizeof(mxb_text)
           : variable->type == MXB_TEXTS      ? sizeof(char *)
                                              : sizeof(double);
}

double mxb_results_bytes(const size_t size[MXB_DIMS]) {
    double bytes = (double)(mxb_fact_count * size[MXB_CASE] * sizeof(double));
    for (const mxb_variable *variable = TABLE; variable < TABLE + MXB_COUNT(TABLE); variable++) {
        bytes += mxb_variable_length(variable, size) * (double)mxb_variable_item_size(variable);
    }
    return bytes;
}

void mxb_variable_blank(mxb_results *results, const mxb_variable *variable, size_t first, size_t count) {
    void *data = mxb_variable_data(results, variable);
    for (size_t i = first; variable->type <= MXB_TEXTS && i < first + count; i++) {
        if (variable->type == MXB_TEXTS) {
            ((const char **)data)[i] = "";
        } else {
            ((double *)data)[i] = variable->type == MXB_REALS ? NAN : variable->type == MXB_COUNTS ? -1 : 0;
        }
    }
}

mxb_status mxb_variable_allocate(mxb_results *results, const mxb_variable *variable, mxb_error *error) {
    const size_t length = (size_t)mxb_variable_length(variable, results->size);
    void *data = mxb_arena_alloc(&results->arena, length, mxb_variable_item_size(variable));
    if (!data) {
        return MXB_NO_MEMORY();
    }
    memcpy((char *)results + variable->offset, (const void *)&data, sizeof data);
    mxb_variable_blank(results, variable, 0, length);
    return MXB_OK;
}
