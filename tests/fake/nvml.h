/* The fake NVML is the same file as the fake libcuda, under a second name. */
#pragma once

#include "fake.h"

#define NVML_SUCCESS 0
#define NVML_ERROR_NOT_SUPPORTED 3
#define NVML_ERROR_NOT_FOUND 6

struct nvml_device {
	int gpu;
};

/* Declares and starts to define an entry point. */
#define NVML_ENTRY(name, ...)                                                                      \
	int name(__VA_ARGS__);                                                                     \
	int name(__VA_ARGS__)

/* Answers a query with the setting of that key. A negative one is "not supported". */
int fake_nvml_answer(const struct nvml_device *device, const char *key, double otherwise,
		     unsigned *value);
