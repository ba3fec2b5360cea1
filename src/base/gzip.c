#include "base/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

enum { BLOCK = 1 << 16, GZIP_ONLY = 16 };

bool mxb_is_gzip(const mxb_text *bytes) {
    return mxb_starts_with(mxb_text_string(bytes), "\x1F\x8B");
}

static void release_stream(z_stream *stream) {
    inflateEnd(stream);
}

/* Appends at most a block, and moves *at past the bytes that were used. Returns zlib's code. */
static int inflate_block(z_stream *stream, const char **at, const char *end, mxb_text *unpacked) {
    if (!mxb_text_reserve(unpacked, BLOCK)) {
        return Z_MEM_ERROR;
    }
    stream->next_in = (const Bytef *)*at;
    stream->avail_in = (uInt)MXB_MIN(end - *at, BLOCK);
    stream->next_out = (Bytef *)unpacked->data + unpacked->length;
    stream->avail_out = BLOCK;
    const int code = inflate(stream, Z_NO_FLUSH);
    *at = (const char *)stream->next_in;
    unpacked->length += BLOCK - stream->avail_out;
    unpacked->data[unpacked->length] = '\0';
    return code;
}

/* gzread would pass over whatever follows the last member, so rows that were appended as plain text would be lost. */
mxb_status mxb_gunzip(const char *path, const mxb_text *packed, size_t most_bytes, const mxb_monitor *monitor,
                      mxb_text *unpacked, mxb_error *error) {
    __attribute__((cleanup(release_stream))) z_stream stream = {0};
    const char *at = packed->data;
    const char *end = at + packed->length;
    int code = inflateInit2(&stream, GZIP_ONLY + MAX_WBITS);
    while (code == Z_OK && unpacked->length <= most_bytes) {
        if (unpacked->length + BLOCK >= unpacked->capacity) {
            MXB_TRY(mxb_require_memory(2.0 * (double)unpacked->capacity, path, "use a smaller file", error));
        }
        MXB_TRY(monitor && unpacked->length > (size_t)64 * BLOCK
                    ? mxb_tick(monitor, "unpacking a file", (double)(at - packed->data), (double)packed->length, error)
                    : MXB_OK);
        code = inflate_block(&stream, &at, end, unpacked);
        while (code == Z_STREAM_END && at < end && *at == '\0') {
            at++; /* padding */
        }
        if (code == Z_STREAM_END && at < end) {
            code = inflateReset(&stream); /* a file may have many members, as from bgzip or cat */
        }
    }
    if (code == Z_MEM_ERROR) {
        return MXB_NO_MEMORY();
    }
    if (code != Z_OK && code != Z_STREAM_END) {
        return MXB_BAD_AT(((mxb_place){path, 0}), "this gzip file is %s; copy or download it again",
                          code == Z_BUF_ERROR ? "cut short" : "damaged, or has other bytes after its end");
    }
    return MXB_OK;
}
