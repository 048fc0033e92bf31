#include "cli/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"

#define BAR "####################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)
#define CLEAR_BELOW "\r\033[J"

/* It has no columns if there is no terminal that can redraw a line. */
static struct winsize terminal_size(void)
{
	const char *terminal = getenv("TERM");
	struct winsize size;

	if (!terminal || !strcmp(terminal, "dumb") || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0)
		return (struct winsize){ 0 };
	return size.ws_col && size.ws_row ? size : (struct winsize){ .ws_row = 24, .ws_col = 80 };
}

/* The cursor goes back to the bar, so that whatever comes next is drawn over all the lines. */
void progress_show(double fraction, const char *steps)
{
	struct winsize size = terminal_size();

	if (!steps)
		progress_clear();
	if (!size.ws_col || !steps)
		return;

	autofree char *text = xasprintf("[%-*.*s] %3.0f%% %s", BAR_WIDTH,
					(int)(fraction * BAR_WIDTH), BAR, 100 * fraction, steps);
	int lines = 0;

	for (char *rest = text; rest && lines < size.ws_row; lines++)
		fprintf(stderr, "%s\033[K%.*s", lines ? "\n" : "\r", size.ws_col - 1,
			strsep(&rest, "\n"));
	fprintf(stderr, lines > 1 ? "\033[J\033[%dA" : "\033[J", lines - 1);
}

void progress_clear(void)
{
	if (terminal_size().ws_col)
		fputs(CLEAR_BELOW, stderr);
}
