/* The table of the results' variables. It has no include guard: results.h makes a field of each row, and variables.c
 * makes the list that drives allocation, the file, the public accessors and the matching of files by name.
 *
 *     VARIABLE(field, path in the file, type, whether a file must have it, (dimensions), meaning)
 *
 * A new row is OPTIONAL, so that older files still open. There its numbers are NaN, its counts -1, its flags 0 and its
 * texts empty. One that is WITH_TAILS is only in the files of studies that have them.
 * The coordinates come first, in the order of their dimensions. The constants are listed in src/facts. */
// clang-format off
VARIABLE(case_number, "case", COUNTS, REQUIRED, (MXB_CASE), "position in the sweep")
VARIABLE(t, "t", COUNTS, REQUIRED, (MXB_T), "iterate number; w_t has seen t - 1 samples")
VARIABLE(error, "error", TEXTS, REQUIRED, (MXB_ERROR), "kind of error")
VARIABLE(claim, "claim", TEXTS, REQUIRED, (MXB_CLAIM), "name of the claim")
VARIABLE(delta, "delta", REALS, REQUIRED, (MXB_DELTA), "chance of failure that a claim allows")
VARIABLE(p, "p", REALS, REQUIRED, (MXB_P), "level of a quantile")
VARIABLE(run_number, "run", COUNTS, REQUIRED, (MXB_RUN), "run number")
VARIABLE(tail_t, "tail_t", COUNTS, WITH_TAILS, (MXB_TAIL_T), "iterate number of a tail")
VARIABLE(tail_p, "tail_p", REALS, WITH_TAILS, (MXB_TAIL_P), "chance of exceeding a tail quantile")
VARIABLE(runs, "runs", COUNTS, REQUIRED, (MXB_CASE), "runs done")
VARIABLE(quantiles, "quantiles", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_P, MXB_T),
         "quantile of the error across runs")
VARIABLE(quantiles_low, "quantiles_low", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_P, MXB_T),
         "lower confidence limit of the quantile")
VARIABLE(quantiles_high, "quantiles_high", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_P, MXB_T),
         "upper confidence limit of the quantile")
VARIABLE(mean_square, "mean_square", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_T), "mean of the squared error")
VARIABLE(mean_square_se, "mean_square_se", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_T),
         "standard error of mean_square")
VARIABLE(largest, "largest", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_T), "largest error of any run")
VARIABLE(floor, "floor", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_T), "numerical uncertainty of the median error")
VARIABLE(diverged, "diverged", COUNTS, REQUIRED, (MXB_CASE, MXB_T), "runs whose error is not finite")
VARIABLE(exact_mean_square, "exact_mean_square", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_T),
         "exact mean of the squared error")
VARIABLE(exact_bias, "exact_bias", REALS, REQUIRED, (MXB_CASE, MXB_T), "exact |E w_t - w*|")
VARIABLE(rate, "rate", REALS, REQUIRED, (MXB_CASE, MXB_ERROR),
         "fitted r in mean_square ~ t^-r, over the last decade of t")
VARIABLE(rate_se, "rate_se", REALS, REQUIRED, (MXB_CASE, MXB_ERROR), "jackknife standard error of rate")
VARIABLE(t_mix_exponent, "t_mix_exponent", REALS, REQUIRED, (MXB_CASE, MXB_ERROR),
         "fitted s in mean_square ~ t_mix^s at the last t, across the sweep")
VARIABLE(t_mix_exponent_se, "t_mix_exponent_se", REALS, REQUIRED, (MXB_CASE, MXB_ERROR),
         "jackknife standard error of t_mix_exponent")
VARIABLE(bound, "bound", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA, MXB_T), "the claim's bound on the error")
VARIABLE(exceedances, "exceedances", COUNTS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA, MXB_T),
         "runs above the bound by more than the floor")
VARIABLE(near_exceedances, "near_exceedances", COUNTS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA, MXB_T),
         "runs above the bound, or too near it to tell")
VARIABLE(exceedances_any, "exceedances_any", COUNTS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "runs above the bound at any recorded t")
VARIABLE(verdict, "verdict", VERDICTS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA), "verdict on the claim")
VARIABLE(refuted_t, "refuted_t", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "first recorded t that shows a refutation")
VARIABLE(runs_to_decide, "runs_to_decide", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "runs likely to settle an undecided claim")
VARIABLE(slack, "slack", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA), "least bound / quantile over t > 1")
VARIABLE(slack_t, "slack_t", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA), "t of the least slack")
VARIABLE(slack_last, "slack_last", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA), "slack at the last t")
VARIABLE(factor, "factor", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "smallest constant factor on the bound that would make the claim hold")
VARIABLE(factor_low, "factor_low", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "lower confidence limit of factor")
VARIABLE(factor_high, "factor_high", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "upper confidence limit of factor")
VARIABLE(claim_rate, "claim_rate", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "fitted r in bound^2 ~ t^-r, over the last decade of t")
VARIABLE(claim_note, "claim_note", TEXTS, REQUIRED, (MXB_CASE, MXB_CLAIM),
         "why the claim does not apply, or what its verdict rests on")
VARIABLE(run_errors, "run_errors", REALS, REQUIRED, (MXB_CASE, MXB_RUN, MXB_ERROR, MXB_T), "error of each run")
VARIABLE(strained, "strained", COUNTS, OPTIONAL, (MXB_CASE, MXB_T), "runs that have a wider floor of their own")
VARIABLE(samples, "samples", COUNTS, OPTIONAL, (MXB_CASE, MXB_T), "steps of the chain that w_t has used")
VARIABLE(quantiles_beyond_runs, "quantiles_beyond_runs", FLAGS, OPTIONAL, (MXB_CASE, MXB_P),
         "1 if runs are too few for the quantile, which is then the extreme run")
VARIABLE(no_power_law, "no_power_law", FLAGS, OPTIONAL, (MXB_CASE, MXB_ERROR),
         "1 if no power law fits, so that rate is only a mean slope")
VARIABLE(t_mix_no_power_law, "t_mix_no_power_law", FLAGS, OPTIONAL, (MXB_CASE, MXB_ERROR),
         "1 if no power law fits, so that t_mix_exponent is only a mean slope")
VARIABLE(claim_no_power_law, "claim_no_power_law", FLAGS, OPTIONAL, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "1 if no power law fits, so that claim_rate is only a mean slope")
VARIABLE(slack_at_most, "slack_at_most", FLAGS, OPTIONAL, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "1 if runs are too few: the true slack is at most, and the factor at least, this")
VARIABLE(crossing_t, "crossing_t", REALS, OPTIONAL, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "t near which the runs would cross the bound, if both went on as they end")
VARIABLE(undecided_reason, "undecided_reason", FLAGS, OPTIONAL, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "0 none, 1 too few runs, 2 floor in the way, 3 histogram too coarse; for tails, 4 a move too rare, "
         "5 a jump too large, 6 no forecast, 7 too few populations, 8 they disagree with the runs; "
         "on average, 9 rare runs may carry the mean")
VARIABLE(recounted, "recounted", FLAGS, OPTIONAL, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "1 if the exceedances are only limits, since some runs met another bound or floor")
VARIABLE(claim_power, "claim_power", REALS, OPTIONAL, (MXB_CLAIM), "power of the error that the claim's formula bounds")
VARIABLE(claim_source, "claim_source", TEXTS, OPTIONAL, (MXB_CLAIM), "where a user's claim or an entry comes from")
VARIABLE(power_mean, "power_mean", REALS, OPTIONAL, (MXB_CASE, MXB_CLAIM, MXB_T),
         "(E error^power)^(1 / power) for a claim on average, exact where that is known")
VARIABLE(decided_exactly, "decided_exactly", FLAGS, OPTIONAL, (MXB_CASE, MXB_CLAIM),
         "1 if the verdict on a claim on average rests on exact moments")
VARIABLE(populations, "populations", COUNTS, WITH_TAILS, (MXB_CASE), "populations done")
VARIABLE(tail_quantiles, "tail_quantiles", REALS, WITH_TAILS, (MXB_CASE, MXB_ERROR, MXB_TAIL_P, MXB_TAIL_T),
         "level that the error exceeds with that chance")
VARIABLE(tail_quantiles_low, "tail_quantiles_low", REALS, WITH_TAILS, (MXB_CASE, MXB_ERROR, MXB_TAIL_P, MXB_TAIL_T),
         "estimated lower limit of that level")
VARIABLE(tail_quantiles_high, "tail_quantiles_high", REALS, WITH_TAILS, (MXB_CASE, MXB_ERROR, MXB_TAIL_P, MXB_TAIL_T),
         "estimated upper limit of that level")
VARIABLE(tail_share, "tail_share", REALS, WITH_TAILS, (MXB_CASE, MXB_CLAIM, MXB_DELTA, MXB_TAIL_T),
         "chance of exceeding the bound")
VARIABLE(tail_share_low, "tail_share_low", REALS, WITH_TAILS, (MXB_CASE, MXB_CLAIM, MXB_DELTA, MXB_TAIL_T),
         "rigorous lower limit of that chance")
VARIABLE(tail_share_high, "tail_share_high", REALS, WITH_TAILS, (MXB_CASE, MXB_CLAIM, MXB_DELTA, MXB_TAIL_T),
         "estimated upper limit of that chance")
VARIABLE(refuted_by_tails, "refuted_by_tails", FLAGS, WITH_TAILS, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "1 if the populations refute the claim, and the plain runs do not")

VARIABLE(axis_key, "state/axis_key", TEXTS, REQUIRED, (MXB_AXIS), "swept key")
VARIABLE(axis_step, "state/axis_step", COUNTS, REQUIRED, (MXB_AXIS), "cases from one value of the key to the next")
VARIABLE(axis_count, "state/axis_count", COUNTS, REQUIRED, (MXB_AXIS), "values of the key")
VARIABLE(axis_text, "state/axis_text", TEXTS, REQUIRED, (MXB_CASE, MXB_AXIS), "value of each swept key, by case")
VARIABLE(input_name, "state/input_name", TEXTS, REQUIRED, (MXB_INPUT), "name of an input file, as the study gives it")
VARIABLE(input, "state/input", BYTE_BLOBS, REQUIRED, (MXB_INPUT), "bytes of the input files")
VARIABLE(input_digest, "state/input_digest", TEXTS, OPTIONAL, (MXB_INPUT), "length, CRC-32 and Adler-32 of an input that is too large to be stored")
VARIABLE(input_path, "state/input_path", TEXTS, OPTIONAL, (MXB_INPUT), "where such an input was read from")
VARIABLE(claim_statement, "state/claim_statement", TEXTS, REQUIRED, (MXB_CLAIM), "formula or source of the claim")
VARIABLE(claim_where, "state/claim_where", TEXTS, OPTIONAL, (MXB_CLAIM), "the names that its formula defines")
VARIABLE(claim_requires, "state/claim_requires", TEXTS, OPTIONAL, (MXB_CLAIM), "the conditions that it requires")
VARIABLE(claim_error, "state/claim_error", COUNTS, REQUIRED, (MXB_CLAIM), "position of the error that the claim bounds")
VARIABLE(claim_mode, "state/claim_mode", COUNTS, REQUIRED, (MXB_CLAIM),
         "0 probably, 1 uniformly, 2 surely, 3 on average")
VARIABLE(claim_quiet, "state/claim_quiet", FLAGS, OPTIONAL, (MXB_CLAIM), "1 if `catalogue: all` brought the claim")
VARIABLE(claim_error_name, "state/claim_error_name", TEXTS, OPTIONAL, (MXB_CLAIM),
         "name of that error; claim_error is 0 if it is not recorded")
VARIABLE(above_p, "state/above_p", REALS, REQUIRED, (MXB_P), "1 - p, with its own digits")
VARIABLE(case_engine, "state/case_engine", TEXTS, REQUIRED, (MXB_CASE), "engine that ran the case")
VARIABLE(chain_note, "state/chain_note", TEXTS, REQUIRED, (MXB_CASE), "what to know of the chain's mixing time")
VARIABLE(runs_wanted, "state/runs_wanted", COUNTS, REQUIRED, (MXB_CASE), "runs at which the case is finished")
VARIABLE(exact_due, "state/exact_due", COUNTS, REQUIRED, (MXB_CASE), "1 if the exact moments are yet to be computed")
VARIABLE(applies, "state/applies", COUNTS, REQUIRED, (MXB_CASE, MXB_CLAIM), "1 if the claim's hypotheses hold")
VARIABLE(error_absent, "state/error_absent", FLAGS, OPTIONAL, (MXB_CASE, MXB_ERROR),
         "1 if some runs never measured the error, so it has no statistics")
VARIABLE(wide_bound, "state/wide_bound", REALS, REQUIRED, (MXB_CASE, MXB_CLAIM, MXB_DELTA, MXB_T, MXB_WIDE_PART),
         "bound as a fraction and a binary exponent")
VARIABLE(bound_doubt, "state/bound_doubt", REALS, OPTIONAL, (MXB_CASE, MXB_CLAIM, MXB_DELTA, MXB_T, MXB_WIDE_PART),
         "uncertainty that the bound has from its constants, likewise")
VARIABLE(clears_ceiling, "state/clears_ceiling", FLAGS, OPTIONAL, (MXB_CASE, MXB_CLAIM, MXB_DELTA, MXB_T),
         "1 if the target's error cannot take a run over the bound")
VARIABLE(r1_doubt, "state/r1_doubt", REALS, OPTIONAL, (MXB_CASE), "uncertainty of r1")
VARIABLE(misfit_doubt, "state/misfit_doubt", REALS, OPTIONAL, (MXB_CASE), "uncertainty of approximation, at a fixed target")
VARIABLE(eigenvalue_doubt, "state/eigenvalue_doubt", REALS, OPTIONAL, (MXB_CASE), "uncertainty of mu, mu_max and omega")
VARIABLE(s2_doubt, "state/s2_doubt", REALS, OPTIONAL, (MXB_CASE), "uncertainty of s2")
VARIABLE(burst, "state/burst", REALS, OPTIONAL, (MXB_CASE),
         "how many times the mean square a rare run may have; infinite if steps may overshoot")
VARIABLE(may_stall, "state/may_stall", FLAGS, OPTIONAL, (MXB_CASE), "1 if a rare run may long learn less than the others")
VARIABLE(noise_degrees, "state/noise_degrees", REALS, OPTIONAL, (MXB_CASE), "the noise has moments below this order")
VARIABLE(padded_mean_square, "state/padded_mean_square", REALS, OPTIONAL, (MXB_CASE, MXB_ERROR, MXB_T),
         "exact_mean_square with more than its rounding added, where a claim rests on it")
VARIABLE(floor_parts, "state/floor_parts", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_T, MXB_FLOOR_PART),
         "relative, absolute and orthogonal part of the floor")
VARIABLE(jackknife, "state/jackknife", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_GROUP),
         "change in the log of the last mean square when a group is left out")
VARIABLE(group_runs, "state/group_runs", COUNTS, REQUIRED, (MXB_CASE, MXB_GROUP), "runs in each group")
VARIABLE(tally, "state/tally", BYTE_BLOBS, REQUIRED, (MXB_CASE), "encoded tallies")
VARIABLE(done, "state/done", RANGE_BLOBS, REQUIRED, (MXB_CASE), "finished runs, as pairs of first and past-the-last")
VARIABLE(populations_wanted, "state/populations_wanted", COUNTS, WITH_TAILS, (MXB_CASE),
         "populations at which the case is finished")
VARIABLE(tail_size, "state/tail_size", COUNTS, WITH_TAILS, (MXB_CASE), "runs in a population")
VARIABLE(tail_error, "state/tail_error", FLAGS, WITH_TAILS, (MXB_CASE, MXB_ERROR), "1 if the error has tails")
VARIABLE(tail_blindness, "state/tail_blindness", FLAGS, WITH_TAILS, (MXB_CASE, MXB_DELTA, MXB_TAIL_T),
         "why the tail may be heavier than it seems, as in undecided_reason")
VARIABLE(tail_obstacle, "state/tail_obstacle", FLAGS, WITH_TAILS, (MXB_CASE, MXB_CLAIM, MXB_DELTA),
         "why the tails do not show that the claim holds, likewise")
VARIABLE(tail_off, "state/tail_off", REALS, WITH_TAILS, (MXB_CASE, MXB_ERROR, MXB_TAIL_P, MXB_TAIL_T),
         "standard errors from the plain runs to the tails")
VARIABLE(tail_tally, "state/tail_tally", BYTE_BLOBS, WITH_TAILS, (MXB_CASE), "encoded populations")
VARIABLE(tail_done, "state/tail_done", RANGE_BLOBS, WITH_TAILS, (MXB_CASE), "finished populations, as `done` has runs")

VARIABLE(curve_k, "figures/curve_k", REALS, REQUIRED, (MXB_CASE, MXB_CURVE_POINT), "steps of the chain")
VARIABLE(curve_d, "figures/curve_d", REALS, REQUIRED, (MXB_CASE, MXB_CURVE_POINT), "distance from stationarity")
VARIABLE(run_tail_delta, "figures/tail_delta", REALS, REQUIRED, (MXB_CASE, MXB_TAIL_POINT), "chance above a quantile")
VARIABLE(run_tail_quantiles, "figures/tail_quantiles", REALS, REQUIRED, (MXB_CASE, MXB_ERROR, MXB_TAIL_POINT),
         "that quantile at the last t")
VARIABLE(tail_bounds, "figures/tail_bounds", REALS, WITH_TAILS, (MXB_CASE, MXB_CLAIM, MXB_TAIL_P),
         "the claim's bound with that chance as its delta, at the last of the case's tail_t")
VARIABLE(sketch_x, "figures/sketch_x", REALS, REQUIRED, (MXB_CASE, MXB_SKETCH_POINT),
         "points at which functions are drawn")
VARIABLE(sketch_regression, "figures/sketch_regression", REALS, REQUIRED, (MXB_CASE, MXB_SKETCH_POINT), "f_rho")
VARIABLE(sketch_target, "figures/sketch_target", REALS, REQUIRED, (MXB_CASE, MXB_SKETCH_POINT), "f_lambda")
VARIABLE(sketch_runs, "figures/sketch_runs", REALS, REQUIRED, (MXB_CASE, MXB_SKETCH_RUN, MXB_SKETCH_POINT),
         "last iterate of the first runs")
// clang-format on
