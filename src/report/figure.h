/* A figure as numbers, apart from how it is drawn. */
#ifndef MXB_REPORT_FIGURE_H
#define MXB_REPORT_FIGURE_H

#include "report/words.h"

enum { MXB_MOST_SERIES = 16 };

typedef enum {
    MXB_LINE,
    MXB_DASHED,
    MXB_POINTS,
    MXB_JOINED_POINTS,
    MXB_BAND,
    MXB_ERROR_BARS,
    MXB_RUNGS,
    MXB_THIN_LINE,
    MXB_LINE_IN_BAND
} mxb_mark;

/* From Okabe and Ito's palette, which readers with any common colour blindness can tell apart. */
typedef enum { MXB_BLUE, MXB_VERMILION, MXB_GREEN, MXB_ORANGE, MXB_PURPLE, MXB_SKY, MXB_BLACK, MXB_GREY } mxb_colour;

extern const char *const mxb_colour_codes[]; /* as "#0072B2" */

typedef struct {
    double x, y, low, high;
    const char *label; /* of a rung */
} mxb_datum;

typedef struct {
    const char *name; /* empty to leave it out of the key */
    mxb_mark mark;
    mxb_colour colour;
    size_t count, capacity;
    mxb_datum *data;
} mxb_series;

typedef struct {
    mxb_arena *arena;
    char title[200], x_label[80], y_label[80];
    bool log_x, log_y;
    double y_floor;    /* a log axis stops here, if the data go lower; or 0 */
    double y_ceiling;  /* a series that lies wholly above this is only named in the key; or 0 */
    bool partial;      /* the results lack some runs */
    const char *notes; /* sentences on what to beware of, and on what is left out; may be empty */
    size_t count, left_out;
    mxb_series series[MXB_MOST_SERIES];
} mxb_figure;

typedef enum { MXB_BY_EITHER, MXB_BY_T, MXB_BY_SAMPLES } mxb_clock;

/* What a figure is to show. A figure ignores what it has no use for. */
typedef struct {
    const mxb_results *results;
    size_t c, error, delta, axis;
    size_t claim; /* or SIZE_MAX for all that bound the error */
    mxb_clock clock;
    bool as_delivered; /* in a comparison, a case that averages shows the error of its average */
} mxb_view;

/* Leaves the figure without series if the results have nothing for it. `notes` is a list of sentences. */
typedef mxb_status mxb_figure_maker(const mxb_view *view, mxb_figure *figure, mxb_text *notes, mxb_error *error);

typedef struct {
    const char *name;
    mxb_figure_maker *make;
    const char *lacking; /* why it may be empty */
} mxb_figure_type;

extern const mxb_figure_type mxb_figure_types[];

const mxb_figure_type *mxb_find_figure(const char *name);
/* Makes the figure, and drops the points that its axes cannot show. */
mxb_status mxb_make_figure(mxb_arena *arena, const mxb_figure_type *type, const mxb_view *view, mxb_figure *figure,
                           mxb_error *error);
/* The least y of a series that lies wholly above the figure's ceiling; else 0. */
double mxb_off_scale(const mxb_figure *figure, const mxb_series *series);
/* The position of 0.05, or else of the first delta. */
size_t mxb_usual_delta(const mxb_results *r);

/* ---- gnuplot.c ---- */

typedef enum { MXB_SVG, MXB_PNG, MXB_PDF } mxb_picture_format;

/* Appends the commands that draw a figure. */
void mxb_put_gnuplot(mxb_text *script, const mxb_figure *figure, mxb_picture_format format);
/* Runs gnuplot on a script, and collects what it prints. *installed is false if there is no gnuplot. */
mxb_status mxb_run_gnuplot(const mxb_text *script, mxb_text *output, bool *installed, mxb_error *error);

#define MXB_INSTALL_GNUPLOT "Figures need gnuplot, which was not found; on Debian or Ubuntu, install gnuplot-nox"

#endif
