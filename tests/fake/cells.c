/* Defects of particular places in device memory. */
#include "fake.h"

double fake_cells(const struct work *work)
{
	(void)work;
	return 1;
}
