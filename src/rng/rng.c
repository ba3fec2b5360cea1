#include "rng/rng.h"

#include <Random123/philox.h>

void mxb_stream_words(const mxb_stream *stream, uint64_t group, uint32_t words[4]) {
    const philox4x32_key_t key = {{(uint32_t)stream->seed, (uint32_t)(stream->seed >> 32)}};
    philox4x32_ctr_t counter;
    mxb_stream_counter(stream, group, counter.v);
    const philox4x32_ctr_t result = philox4x32(counter, key);
    for (int i = 0; i < 4; i++) {
        words[i] = result.v[i];
    }
}

double mxb_stream_uniform(const mxb_stream *stream, uint64_t position) {
    uint32_t words[4];
    mxb_stream_words(stream, position / 2, words);
    return mxb_uniform_of(words[position % 2 * 2], words[position % 2 * 2 + 1]);
}
