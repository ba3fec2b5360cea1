/* Unpacks gzipped bytes. */
#ifndef MXB_BASE_GZIP_H
#define MXB_BASE_GZIP_H

#include "base/parallel.h"
#include "base/text.h"

bool mxb_is_gzip(const mxb_text *bytes);
/* Stops once `unpacked` is longer than `most_bytes`, which the caller then reports. `path` is for messages. */
mxb_status mxb_gunzip(const char *path, const mxb_text *packed, size_t most_bytes, const mxb_monitor *monitor,
                      mxb_text *unpacked, mxb_error *error);

#endif
