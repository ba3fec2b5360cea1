/* From the bytes of a text file to UTF-8 in which every line ends with '\n'. */
#ifndef MXB_TABLE_DECODE_H
#define MXB_TABLE_DECODE_H

#include "base/text.h"

/* Takes UTF-8, UTF-16 and Windows-1252 (which contains Latin-1), and names binary formats that are not text. */
mxb_status mxb_decode_text(const char *path, const char *bytes, size_t length, mxb_text *text, mxb_error *error);

#endif
