/* The commands, their flags and their help. */
#ifndef MXB_CLI_COMMANDS_H
#define MXB_CLI_COMMANDS_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *name;
    const char *value; /* what it takes, or NULL */
    const char *help;
} flag;

typedef struct {
    const char *name, *operands, *purpose;
    const char *flags; /* their names, each followed by a blank */
    const char *example;
} command;

extern const command COMMANDS[];

const command *find_command(const char *name);
/* NULL unless the command takes a flag of that name. */
const flag *find_flag(const command *c, const char *name);
void print_overview(FILE *out);
void print_help(FILE *out, const command *c);

#endif
