/* Settings that change in mid-run. */
#pragma once

/*
 * Once `name` has been met then_count (1) times in a process, and if then_at matches it, the items
 * of `then`, between commas, join the settings of that GPU.
 */
void fake_progress(int gpu, const char *name);
