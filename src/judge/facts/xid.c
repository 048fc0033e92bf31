#include "judge/facts/xid.h"

#include "base/alloc.h"

/*
 * All of NVIDIA's catalogue of October 2025. Those for which it asks for a reset are the
 * hardware's. The first match wins, and numbers in no row are unused.
 */
/* clang-format off */
static const struct {
	double first, last;
	enum xid_gravity gravity;
	const char *meaning;
} xids[] = {
	{ 8, 8, XID_DOUBTFUL, "the GPU stopped a program's work" },
	{ 11, 11, XID_APPLICATION, "a program sent bad commands" },
	{ 13, 13, XID_APPLICATION, "a program's kernel raised an exception" },
	{ 14, 14, XID_DOUBTFUL, "the driver lost track of a fault" },
	{ 25, 25, XID_APPLICATION, "a program sent bad commands" },
	{ 31, 31, XID_APPLICATION, "a program used a bad address" },
	{ 32, 32, XID_DOUBTFUL, "commands arrived damaged, by a program's fault or by that of PCIe" },
	{ 37, 38, XID_DOUBTFUL, "an error of the driver's firmware" },
	{ 39, 41, XID_DOUBTFUL, "a copy engine raised an exception" },
	{ 43, 43, XID_APPLICATION, "a program's work was stopped after its own fault" },
	{ 44, 44, XID_DOUBTFUL, "a fault during a context switch" },
	{ 45, 45, XID_APPLICATION, "a program's work was cleared away" },
	{ 46, 46, XID_HARDWARE, "the GPU stopped processing" },
	{ 48, 48, XID_HARDWARE, "a double-bit ECC error" },
	{ 54, 54, XID_HARDWARE, "a power cable of the card is not connected" },
	{ 60, 60, XID_DOUBTFUL, "a video engine raised an exception" },
	{ 62, 62, XID_HARDWARE, "a microcontroller of the GPU halted" },
	{ 63, 63, XID_DOUBTFUL, "a bad row or page of memory is to be replaced" },
	{ 64, 64, XID_HARDWARE, "a bad row or page of memory could not be replaced" },
	{ 66, 67, XID_DOUBTFUL, "the driver made an illegal access" },
	{ 68, 68, XID_DOUBTFUL, "a video engine raised an exception" },
	{ 69, 69, XID_APPLICATION, "a program misused the graphics engine" },
	{ 74, 74, XID_HARDWARE, "an NVLink error" },
	{ 70, 77, XID_DOUBTFUL, "an error of a copy engine" },
	{ 78, 78, XID_DOUBTFUL, "a vGPU failed to start" },
	{ 79, 79, XID_HARDWARE, "the GPU has fallen off the bus" },
	{ 80, 80, XID_DOUBTFUL, "commands arrived damaged, by a program's fault or by that of PCIe" },
	{ 85, 85, XID_DOUBTFUL, "an error of a copy engine" },
	{ 82, 89, XID_DOUBTFUL, "an error of a video or image engine" },
	{ 92, 92, XID_DOUBTFUL, "a high rate of single-bit ECC errors" },
	{ 93, 93, XID_DOUBTFUL, "the InfoROM has been written too often" },
	{ 94, 94, XID_HARDWARE, "an uncorrectable ECC error, contained to one program" },
	{ 95, 95, XID_HARDWARE, "an uncorrectable ECC error that could not be contained" },
	{ 96, 105, XID_DOUBTFUL, "an error of a video or image engine" },
	{ 106, 107, XID_APPLICATION, "a test message, sent on request" },
	{ 108, 108, XID_DOUBTFUL, "a privileged access over NVLink failed" },
	{ 109, 109, XID_HARDWARE, "a context switch timed out" },
	{ 110, 110, XID_HARDWARE, "a security fault" },
	{ 119, 119, XID_HARDWARE, "the GPU's system processor (GSP) did not answer in time" },
	{ 120, 120, XID_HARDWARE, "an error of the GPU's system processor (GSP)" },
	{ 121, 121, XID_DOUBTFUL, "corrected errors on NVLink-C2C" },
	{ 126, 135, XID_DOUBTFUL, "an error of a copy engine" },
	{ 136, 136, XID_HARDWARE, "an NVLink failed to train" },
	{ 137, 137, XID_DOUBTFUL, "a privileged access over NVLink failed" },
	{ 139, 139, XID_DOUBTFUL, "an error of a video or image engine" },
	{ 140, 140, XID_HARDWARE, "an ECC error that the driver could not recover from" },
	{ 141, 141, XID_DOUBTFUL, "a transfer to or from the host failed" },
	{ 142, 142, XID_DOUBTFUL, "an error of a video or image engine" },
	{ 143, 143, XID_HARDWARE, "the GPU failed to initialise" },
	/* Only the kernel's log says if one of these is fatal. If so, "recovery" shows it too. */
	{ 145, 145, XID_DOUBTFUL, "an NVLink error, which may be harmless or the echo of another GPU's" },
	{ 147, 148, XID_DOUBTFUL, "an NVLink error that is not fatal" },
	{ 144, 150, XID_HARDWARE, "an NVLink error" },
	{ 151, 151, XID_HARDWARE, "the keys of confidential computing could not be renewed" },
	{ 152, 153, XID_DOUBTFUL, "an error of the deep-learning accelerator" },
	{ 154, 154, XID_DOUBTFUL, "the driver asks for another recovery action" },
	{ 155, 155, XID_HARDWARE, "an NVLink was taken down by software" },
	{ 156, 156, XID_HARDWARE, "a part of the chip was retired" },
	{ 157, 157, XID_HARDWARE, "a bad part of the chip could not be retired" },
	{ 158, 158, XID_HARDWARE, "a fatal timeout" },
	{ 159, 159, XID_DOUBTFUL, "a transfer over NVLink-C2C failed" },
	{ 160, 161, XID_DOUBTFUL, "a channel of the memory is to be retired, or could not be" },
	{ 162, 165, XID_DOUBTFUL, "the circuit that smooths the power is hot or worn" },
	{ 166, 166, XID_DOUBTFUL, "an NVLink was not secured for confidential computing" },
	{ 167, 167, XID_HARDWARE, "a fatal timeout on PCIe" },
	{ 168, 168, XID_DOUBTFUL, "less memory is available than there should be" },
	{ 169, 169, XID_HARDWARE, "the GPU's security processor halted" },
	{ 170, 170, XID_DOUBTFUL, "an NVLink was not secured for confidential computing" },
	{ 171, 172, XID_HARDWARE, "an uncorrectable error in DRAM or SRAM" },
};
/* clang-format on */

struct xid xid_meaning(double number)
{
	for (size_t i = 0; i < ARRAY_SIZE(xids); i++)
		if (xids[i].first <= number && number <= xids[i].last)
			return (struct xid){ number, xids[i].gravity, xids[i].meaning };
	return (struct xid){ number, XID_DOUBTFUL, "see NVIDIA's Xid catalogue" };
}
