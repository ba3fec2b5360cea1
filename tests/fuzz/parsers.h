/* Each parser behind one signature, for libFuzzer and for the seeded property test. */
#ifndef MXB_FUZZ_PARSERS_H
#define MXB_FUZZ_PARSERS_H

#include "base/text.h"

typedef struct {
    const char *name;
    /* Returns the parser's status, and aborts if what it accepted breaks a property. */
    mxb_status (*parse)(const char *bytes, size_t length, mxb_error *error);
    const char *seeds[6];
} parser;

extern const parser PARSERS[];

#endif
