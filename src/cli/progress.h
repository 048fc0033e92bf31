/* The progress bar, on standard error if that is a terminal. */
#pragma once

void progress_show(double fraction, const char *step);
void progress_clear(void);
