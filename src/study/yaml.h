/* YAML text to a tree of settings. Every scalar stays text: its type is for the key's table to say. */
#ifndef MXB_STUDY_YAML_H
#define MXB_STUDY_YAML_H

#include "base/node.h"

/* `origin` names the text in messages, and must outlive the tree. With `numbered`, places have lines. Text with no
 * document in it gives a null scalar. */
mxb_status mxb_yaml_parse(mxb_arena *arena, const char *origin, bool numbered, const char *bytes, size_t length,
                          mxb_node **root, mxb_error *error);

#endif
