/* A libFuzzer target for the parser named PARSER. An input's first byte may choose a seed for the rest to overwrite,
 * so that an empty corpus soon reaches deep. */
#include "parsers.h"

#include <string.h>

#ifndef PARSER
#define PARSER "formula"
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    MXB_TEXT(input);
    mxb_error error;
    const parser *p = PARSERS;
    while (!mxb_same(p->name, PARSER)) {
        p++;
    }
    const char *seed = size >= 3 && data[0] % 8 < MXB_COUNT(p->seeds) ? p->seeds[data[0] % 8] : NULL;
    if (seed) {
        const size_t from = MXB_MIN(data[1], strlen(seed));
        mxb_put_bytes(&input, seed, from);
        mxb_put_bytes(&input, data + 3, size - 3);
        mxb_put(&input, seed + MXB_MIN(from + data[2] % 16, strlen(seed)));
    } else {
        mxb_put_bytes(&input, data, size);
    }
    p->parse(mxb_text_string(&input), input.length, &error);
    return 0;
}
