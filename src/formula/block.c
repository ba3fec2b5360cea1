/* A formula at many points. It uses only functions whose bits are the same on every CPU. */
#include "base/vmath.h"
#include "formula/formula.h"

#include <string.h>

enum { BLOCK = 128 };

/* A constant is kept as one value until it meets something that varies. */
typedef struct {
    _Alignas(32) double value[BLOCK];
    size_t count;
} operand;

#define EACH(expression)                                                                                               \
    for (size_t i = 0; i < count; i++) {                                                                               \
        a[i] = (expression);                                                                                           \
    }

static void spread(operand *x, size_t count) {
    double *a = x->value;
    const double constant = a[0];
    if (x->count < count) {
        EACH(constant)
        x->count = count;
    }
}

static void small_power(double *restrict a, size_t count, int exponent) {
    double base[BLOCK];
    memcpy(base, a, count * sizeof *a);
    for (int k = 1; k < exponent; k++) {
        EACH(a[i] * base[i])
    }
}

static void binary(mxb_op op, operand *left, operand *right) {
    double *a = left->value;
    const double *b = right->value;
    if (op == MXB_OP_POWER && right->count == 1 && b[0] >= 1 && b[0] <= 8 && b[0] == floor(b[0])) {
        small_power(a, left->count, (int)b[0]);
        return;
    }
    const size_t count = MXB_MAX(left->count, right->count);
    spread(left, count);
    spread(right, count);
    switch (op) {
    case MXB_OP_ADD:
        EACH(a[i] + b[i]) break;
    case MXB_OP_SUBTRACT:
        EACH(a[i] - b[i]) break;
    case MXB_OP_MULTIPLY:
        EACH(a[i] * b[i]) break;
    case MXB_OP_DIVIDE:
        EACH(a[i] / b[i]) break;
    case MXB_OP_POWER:
        EACH(isnan(a[i]) || isnan(b[i]) ? NAN : mxb_pow(a[i], b[i])) break;
    case MXB_OP_MIN:
        EACH(isnan(b[i]) || b[i] < a[i] ? b[i] : a[i]) break;
    case MXB_OP_MAX:
        EACH(isnan(b[i]) || b[i] > a[i] ? b[i] : a[i]) break;
    default:
        EACH(mxb_compare(op, a[i], b[i])) break;
    }
}

/* The condition comes first, and takes the result. */
static void choose(operand three[3]) {
    const size_t count = MXB_MAX(three[0].count, MXB_MAX(three[1].count, three[2].count));
    double *a = three[0].value;
    for (size_t k = 0; k < 3; k++) {
        spread(&three[k], count);
    }
    EACH(isnan(a[i]) ? NAN : three[a[i] != 0 ? 1 : 2].value[i])
}

static void unary(mxb_op op, double *a, size_t count) {
    switch (op) {
    case MXB_OP_EXP:
        mxb_vexp(a, count);
        break;
    case MXB_OP_LOG:
        mxb_vlog(a, count);
        break;
    case MXB_OP_SIN:
        mxb_vsin(a, count);
        break;
    case MXB_OP_COS:
        mxb_vcos(a, count);
        break;
    case MXB_OP_SQRT:
        EACH(sqrt(a[i])) break;
    case MXB_OP_ABS:
        EACH(fabs(a[i])) break;
    case MXB_OP_FLOOR:
        EACH(floor(a[i])) break;
    case MXB_OP_CEIL:
        EACH(ceil(a[i])) break;
    default:
        EACH(0 - a[i]) break;
    }
}

static void load(operand *x, mxb_column column, size_t first, size_t count) {
    double *a = x->value;
    count = column.stride ? count : 1;
    x->count = count;
    if (column.stride == 1) {
        memcpy(a, column.values + first, count * sizeof *a);
    } else {
        EACH(column.values[(first + i) * column.stride])
    }
}

MXB_WIDEST void mxb_formula_block(const mxb_formula *formula, const mxb_column *variables, size_t count, double *out) {
    operand stack[MXB_FORMULA_DEPTH];
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t width = MXB_MIN(BLOCK, count - first);
        size_t depth = 0;
        for (const mxb_instruction *in = formula->code; in < formula->code + formula->count; in++) {
            if (in->op <= MXB_OP_VARIABLE) {
                const mxb_column constant = {&in->number, 0};
                load(&stack[depth++], in->op == MXB_OP_NUMBER ? constant : variables[in->variable], first, width);
            } else if (depth >= 2 && mxb_op_is_binary(in->op)) {
                depth--;
                binary(in->op, &stack[depth - 1], &stack[depth]);
            } else if (depth >= 3 && in->op == MXB_OP_IF) {
                depth -= 2;
                choose(&stack[depth - 1]);
            } else if (depth >= 1) {
                unary(in->op, stack[depth - 1].value, stack[depth - 1].count);
            }
        }
        if (depth == 1) {
            spread(&stack[0], width);
            memcpy(out + first, stack[0].value, width * sizeof *out);
        }
    }
}

double mxb_formula_block_cycles(const mxb_formula *formula) {
    double cycles = 0;
    for (const mxb_instruction *at = formula->code; at < formula->code + formula->count; at++) {
        const bool slow = at->op == MXB_OP_EXP || at->op == MXB_OP_LOG || at->op == MXB_OP_SIN || at->op == MXB_OP_COS;
        cycles += slow || at->op == MXB_OP_POWER ? 8 : 0.5;
    }
    return cycles;
}
