/* The progress bar, on standard error if that is a terminal. */
#pragma once

/* The steps may be several lines, of which the first stands beside the bar. */
void progress_show(double fraction, const char *steps);
void progress_clear(void);
