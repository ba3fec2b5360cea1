/* A study as it was written, with its --set changes. cases.h turns it into validated cases. */
#ifndef MXB_STUDY_STUDY_H
#define MXB_STUDY_STUDY_H

#include "study/yaml.h"
#include "table/inputs.h"

struct mxb_study {
    mxb_arena arena;
    mxb_node *root;
    const char *path;    /* or NULL */
    const char *folder;  /* as in mxb_inputs */
    const char *changes; /* the --set flags so far, as words of a shell command */
    mxb_inputs given;    /* from memory */
    bool chain_file;     /* it was made from a chain's file, whose type may have to be guessed */
    mxb_custom_chain custom_chain;
    mxb_custom_kernel custom_kernel;
    bool has_custom_chain, has_custom_kernel;
};

#define MXB_STUDY(name) __attribute__((cleanup(mxb_study_release))) mxb_study *name = NULL
void mxb_study_release(mxb_study **study);

/* The study's text alone; `origin` names it in messages. It can read no files until `folder` is set. */
mxb_status mxb_study_from_text(const char *origin, const char *bytes, size_t length, mxb_study **study,
                               mxb_error *error);
/* Sets a key in a tree as --set does. */
mxb_status mxb_tree_set(mxb_arena *arena, mxb_node *root, const char *key, const mxb_node *value, mxb_error *error);
/* Sets chain.type, if the section lacks it, from what its file looks like. */
mxb_status mxb_guess_chain_type(mxb_arena *arena, mxb_inputs *inputs, mxb_node *section, mxb_error *error);

#endif
