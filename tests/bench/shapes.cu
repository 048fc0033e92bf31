// libgpusol against the driver and CUB, and beside cuBLAS, on GPU 0. shapes.sh builds it, and
// shapes.py adds PyTorch.
// All methods share the buffers, the timing and a check of every byte, and take turns.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cub/device/device_memcpy.cuh>
#include <cublas_v2.h>
#include <functional>
#include <gpusol.h>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

using torch_copy = int(uint64_t dst, uint64_t src, uint64_t pitch, uint64_t width, uint64_t height,
		       void *stream);
using method = std::pair<const char *, std::function<int()>>;

static const size_t MIB = 1 << 20, GIB = 1 << 30, ROOM = 4 * GIB + 4096, HOST_ROOM = 256 * MIB;
// A copy goes from src to dst. Either may stand for the host's memory, and both have `room` bytes.
static char *src, *dst, *expected;
static size_t room = ROOM;
static cudaStream_t stream;
static gpusol *g;
static double peak;
static bool all_right = true;

__global__ void fill(uint64_t *words, uint64_t seed)
{
	uint64_t i = blockIdx.x * uint64_t(blockDim.x) + threadIdx.x;
	uint64_t word = (i + seed) * 0x9e3779b97f4a7c15;

	words[i] = (word ^ word >> 32) * 0xd6e8feb86659fd93;
}

__global__ void differ(const uint64_t *a, const uint64_t *b, int *found)
{
	uint64_t i = blockIdx.x * uint64_t(blockDim.x) + threadIdx.x;

	if (a[i] != b[i])
		*found = 1;
}

static void randomise(char *memory, uint64_t seed)
{
	fill<<<room / 4096, 512, 0, stream>>>((uint64_t *)memory, seed << 40);
}

static bool is_as_expected()
{
	static int *found;

	if (!found)
		cudaMallocHost(&found, sizeof(*found));
	*found = 0;
	differ<<<room / 4096, 512, 0, stream>>>((uint64_t *)dst, (uint64_t *)expected, found);
	return cudaStreamSynchronize(stream) == cudaSuccess && !*found;
}

static double median_seconds(const std::function<int()> &copy)
{
	cudaEvent_t events[8];
	std::vector<float> times(7);

	for (auto &event : events) {
		cudaEventCreate(&event);
		if (copy())
			return NAN;
		cudaEventRecord(event, stream);
	}
	cudaStreamSynchronize(stream);
	for (size_t i = 0; i < times.size(); i++)
		cudaEventElapsedTime(&times[i], events[i], events[i + 1]);
	std::sort(times.begin(), times.end());
	return times[3] * 1e-3;
}

// The first method is NVIDIA's, and the others must leave what it does.
static void compare(const std::string &shape, size_t bytes, const std::vector<method> &methods)
{
	printf("%-34s", shape.c_str());
	for (const auto &[name, copy] : methods) {
		randomise(dst, 2);

		double seconds = median_seconds(copy);

		if (name == methods[0].first)
			cudaMemcpyAsync(expected, dst, room, cudaMemcpyDefault, stream);
		if (std::isnan(seconds) || !is_as_expected()) {
			printf("  %s WRONG", name);
			all_right = false;
		} else if (room == HOST_ROOM) {
			printf("  %s %5.1f GB/s", name, bytes / seconds / 1e9);
		} else if (bytes <= 64 * MIB) {
			printf("  %s %5.1f us", name, seconds * 1e6);
		} else {
			printf("  %s %5.1f", name, 200 * bytes / seconds / peak);
		}
	}
	printf("\n");
	fflush(stdout);
}

static void rows(const std::string &shape, size_t to, size_t from, size_t pitch, size_t width,
		 size_t height, torch_copy *torch)
{
	std::vector<method> methods = {
		{ "driver",
		  [=] {
			  return height == 1 ? cudaMemcpyAsync(dst + to, src + from, width, cudaMemcpyDefault, stream)
					     : cudaMemcpy2DAsync(dst + to, pitch, src + from, pitch, width, height,
								 cudaMemcpyDefault, stream);
		  } },
		{ "gpusol", [=] { return gpusol_copy_2d(g, dst + to, pitch, src + from, pitch, width, height, stream); } },
	};

	if (torch)
		methods.push_back({ "PyTorch", [=] { return torch(uint64_t(dst + to), uint64_t(src + from), pitch, width, height, stream); } });
	compare(shape, width * height, methods);
}

template <typename T> static T *upload(const std::vector<T> &values)
{
	T *copy;

	cudaMalloc(&copy, values.size() * sizeof(T));
	cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyDefault);
	cudaDeviceSynchronize();
	return copy;
}

// The blocks lie end to end on both sides, in two different random orders.
struct blocks {
	std::vector<size_t> sizes;
	std::vector<void *> places[2];
	size_t total;
	void **from, **to;
	size_t *bytes;

	explicit blocks(const std::vector<size_t> &given) : sizes(given)
	{
		std::vector<size_t> order(sizes.size());
		std::mt19937 random(1);

		std::iota(order.begin(), order.end(), 0);
		for (int side = 0; side < 2; side++) {
			std::shuffle(order.begin(), order.end(), random);
			places[side].resize(sizes.size());
			total = 0;
			for (size_t i : order) {
				places[side][i] = (side ? dst : src) + total;
				total += sizes[i];
			}
		}
		from = upload(places[0]);
		to = upload(places[1]);
		bytes = upload(sizes);
	}

	~blocks()
	{
		for (void *memory : { (void *)from, (void *)to, (void *)bytes })
			cudaFree(memory);
	}

	int copy(decltype(gpusol_copy_list) *call) const
	{
		return call(g, to, from, bytes, sizes.size(), stream);
	}

	int by_batch() const
	{
		cudaMemcpyAttributes attributes = { cudaMemcpySrcAccessOrderStream };
		size_t first = 0;

		return cudaMemcpyBatchAsync(places[1].data(), places[0].data(), sizes.data(), sizes.size(), &attributes, &first, 1, stream);
	}
};

static void list(const std::string &shape, const std::vector<size_t> &sizes)
{
	const blocks all(sizes);
	size_t scratch_bytes = 0;
	void *scratch = nullptr;
	auto by_cub = [&] { return cub::DeviceMemcpy::Batched(scratch, scratch_bytes, all.from, all.to, all.bytes, sizes.size(), stream); };
	std::vector<method> methods = {
		{ "CUB", by_cub },
		{ "gpusol", [&] { return all.copy(room == HOST_ROOM ? gpusol_copy_host_list : gpusol_copy_list); } },
	};

	// It takes about 2 us for each block.
	if (sizes.size() <= 16384)
		methods.push_back({ "batch", [&] { return all.by_batch(); } });
	by_cub();
	cudaMalloc(&scratch, scratch_bytes);
	compare(shape, all.total, methods);
	cudaFree(scratch);
}

static std::vector<size_t> ragged(size_t most, size_t unit, size_t least_total = GIB)
{
	std::vector<size_t> sizes;
	std::mt19937 random(2);

	for (size_t total = 0; total < least_total; total += sizes.back())
		sizes.push_back((random() % (most / unit) + 1) * unit);
	return sizes;
}

static void latency()
{
	const method methods[] = {
		{ "driver", [] { return cudaMemcpyAsync(dst, src, 4096, cudaMemcpyDeviceToDevice, stream); } },
		{ "gpusol", [] { return gpusol_copy(g, dst, src, 4096, stream); } },
	};
	std::vector<double> times[2];

	for (int i = 0; i < 10000; i++) {
		auto start = std::chrono::steady_clock::now();

		methods[i / 100 % 2].second();
		cudaStreamSynchronize(stream);
		times[i / 100 % 2].push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
	}
	printf("%-34s", "4 KiB, to completion, in us");
	for (int i = 0; i < 2; i++) {
		std::sort(times[i].begin(), times[i].end());
		printf("  %s %5.2f", methods[i].first, times[i][times[i].size() / 2] * 1e6);
	}
	printf("\n");
}

// Two streams copy half each at once. A kernel that needs the whole GPU would collapse here.
static void two_streams()
{
	cudaStream_t other;
	cudaEvent_t event;

	cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
	cudaEventCreate(&event);

	auto both = [&](bool ours) {
		cudaEventRecord(event, stream);
		cudaStreamWaitEvent(other, event);
		cudaMemcpyAsync(dst + GIB, src + GIB, GIB, cudaMemcpyDeviceToDevice, other);
		cudaEventRecord(event, other);
		return (ours ? gpusol_copy(g, dst, src, GIB, stream)
			     : cudaMemcpyAsync(dst, src, GIB, cudaMemcpyDeviceToDevice, stream)) ||
		       cudaStreamWaitEvent(stream, event);
	};

	compare("beside a copy on another stream", 2 * GIB,
		{ { "driver", [&] { return both(false); } }, { "gpusol", [&] { return both(true); } } });
}

__global__ void read_all(const uint4 *words, uint4 *never)
{
	uint4 word = words[blockIdx.x * blockDim.x + threadIdx.x];

	if (!(word.x | word.y | word.z | word.w))
		*never = word;
}

// Lines left pinned in L2 would slow a program whose data nearly fills it.
static void aftermath(const char *shape, size_t pitch, size_t width, size_t height)
{
	auto reread = [] {
		for (int i = 0; i < 10; i++)
			read_all<<<40 * MIB / 16384, 1024, 0, stream>>>((uint4 *)expected, (uint4 *)dst);
		return 0;
	};

	printf("40 MiB read again after %-10s", shape);
	cudaCtxResetPersistingL2Cache();
	cudaMemcpy2DAsync(dst, pitch, src, pitch, width, height, cudaMemcpyDefault, stream);
	printf("  driver %5.1f us", median_seconds(reread) * 1e5);
	gpusol_copy_2d(g, dst, pitch, src, pitch, width, height, stream);
	printf("  gpusol %5.1f us\n", median_seconds(reread) * 1e5);
}

// bf16 products by cuBLAS, of a prefill or of a decoding step. Most runs take about 20 ms. The long
// one takes 110 ms, and comes to the power limit.
static const struct product {
	const char *name;
	int rows, side, count, copies, spare_sms;
} products[] = {
	{ "8192 cubed", 8192, 8192, 15, 8 },
	{ "4096 cubed", 4096, 4096, 120, 8 },
	{ "the same, long", 4096, 4096, 600, 32 },
	{ "4 SMs spare", 4096, 4096, 120, 8, 4 },
	{ "64 x 8192 x 8192", 64, 8192, 500, 8 },
};
static cublasHandle_t blas;
static cudaStream_t model;
static char *matrices;
static int sms;

// Gives the time of the products, and that of a copy among them if there is one.
static std::pair<float, float> run_products(product shape, const std::function<int()> &copy)
{
	const float one = 1, zero = 0;
	cudaEvent_t events[4];
	float times[2];

	for (auto &event : events)
		cudaEventCreate(&event);
	cublasSetSmCountTarget(blas, copy && shape.spare_sms ? sms - shape.spare_sms : 0);
	// Each run starts below the power limit.
	std::this_thread::sleep_for(std::chrono::milliseconds(30));
	cudaEventRecord(events[0], stream);
	for (int i = 0; i < shape.copies; i++) {
		all_right &= !copy || !copy();
		if (i == 2)
			cudaEventRecord(events[1], stream);
	}
	cudaEventRecord(events[2], model);
	for (int i = 0; i < shape.count; i++)
		all_right &= !cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, shape.side, shape.rows, shape.side, &one, matrices, CUDA_R_16BF,
					   shape.side, matrices + 128 * MIB, CUDA_R_16BF, shape.side, &zero, matrices + 256 * MIB,
					   CUDA_R_16BF, shape.side, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
	cudaEventRecord(events[3], model);
	cudaDeviceSynchronize();
	cudaEventElapsedTime(&times[0], events[2], events[3]);
	cudaEventElapsedTime(&times[1], events[0], events[1]);
	return { times[0] * 1e-3, times[1] * 1e-3 / 3 };
}

static void beside_products(const std::string &name, const std::function<int()> &copy)
{
	printf("%-34s", name.c_str());
	for (product shape : products) {
		float alone = run_products(shape, nullptr).first;
		auto [beside, seconds] = run_products(shape, copy);

		printf("   %4.1f GB/s %4.2fx", HOST_ROOM / seconds / 1e9, beside / alone);
	}
	printf("\n");
}

__global__ void make_bf16(uint64_t *words)
{
	uint64_t &word = words[blockIdx.x * blockDim.x + threadIdx.x];

	word = (word & 0x80ff80ff80ff80ff) | 0x3f003f003f003f00;
}

static bool open_model()
{
	if (cudaMalloc(&matrices, 384 * MIB) || cudaStreamCreateWithFlags(&model, cudaStreamNonBlocking) ||
	    cublasCreate(&blas) || cublasSetStream(blas, model))
		return false;
	fill<<<256 * MIB / 4096, 512, 0, model>>>((uint64_t *)matrices, 0);
	make_bf16<<<256 * MIB / 4096, 512, 0, model>>>((uint64_t *)matrices);
	for (product shape : products)
		run_products(shape, [] { return 0; });
	return true;
}

// The host's memory takes the place of that side.
static void across_link(const char *title, char *&side, char *host)
{
	char *const on_gpu = std::exchange(side, host);

	room = HOST_ROOM;
	randomise(src, 1);
	puts(title);
	rows("flat", 0, 0, 64 * MIB, 64 * MIB, 1, nullptr);
	for (size_t size : { 512, 1024, 4096, 32768 })
		list("blocks of " + std::to_string(size), std::vector<size_t>(64 * MIB / size, size));
	list("blocks of 1 to 8192", ragged(8192, 1, 64 * MIB));
	{
		const blocks all(std::vector<size_t>(HOST_ROOM / 4096, 4096));

		printf("%-34s", "Beside products, and their time");
		for (product shape : products)
			printf("%18s", shape.name);
		printf("\n");
		beside_products("gpusol_copy", [] { return gpusol_copy(g, dst, src, HOST_ROOM, stream); });
		beside_products("gpusol_copy_host_list, 4096", [&] { return all.copy(gpusol_copy_host_list); });
		beside_products("gpusol_copy_list, 4096", [&] { return all.copy(gpusol_copy_list); });
	}
	side = on_gpu;
	room = ROOM;
}

extern "C" int shapes_run(torch_copy *torch)
{
	int khz, bits;
	char *host;

	cudaDeviceGetAttribute(&khz, cudaDevAttrMemoryClockRate, 0);
	cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, 0);
	cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
	peak = 2e3 * khz * bits / 8;
	if (cudaMalloc(&src, ROOM) || cudaMalloc(&dst, ROOM) || cudaMalloc(&expected, ROOM) ||
	    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) || gpusol_open(&g) ||
	    cudaMallocHost(&host, HOST_ROOM) || !open_model()) {
		fputs("shapes: it needs a GPU with 13 GiB free\n", stderr);
		return 3;
	}
	randomise(src, 1);
	puts("Traffic, as a percentage of the peak");
	for (auto [to, from] : { std::pair(0, 0), { 0, 1 }, { 5, 0 }, { 16, 0 } })
		rows("flat, offsets " + std::to_string(to) + " and " + std::to_string(from), to, from, 4 * GIB, 4 * GIB, 1, torch);
	for (size_t width : { 16, 64, 256, 1000, 1001, 1008, 1024, 4096, 65536 })
		rows("rows of " + std::to_string(width), 0, 0, 2 * width, width, GIB / width, torch);
	for (size_t width : { 64, 256 })
		for (size_t to : { 1, 2 })
			compare("rows of " + std::to_string(width) + (to == 1 ? ", gathered" : ", scattered"), GIB,
				{ { "driver", [=] { return cudaMemcpy2DAsync(dst, to * width, src, 2 * width / to, width, GIB / width, cudaMemcpyDeviceToDevice, stream); } },
				  { "gpusol", [=] { return gpusol_copy_2d(g, dst, to * width, src, 2 * width / to, width, GIB / width, stream); } } });
	for (size_t size : { 256, 1024, 4096, 65536, 1 << 20 })
		list("blocks of " + std::to_string(size), std::vector<size_t>(GIB / size, size));
	list("blocks of 256 to 8192, by 256", ragged(8192, 256));
	list("blocks of 1 to 8192", ragged(8192, 1));
	list("blocks of 1 to 1048576", ragged(1 << 20, 1));

	std::vector<size_t> mixed(100000, 1);

	mixed[54321] = GIB;
	list("1 GiB among 100000 single bytes", mixed);
	for (size_t size : { 4 * MIB, 16 * MIB })
		rows("flat, " + std::to_string(size / MIB) + " MiB", 0, 0, size, size, 1, nullptr);
	for (size_t count : { 16, 256, 1024, 2048 })
		list(std::to_string(count) + " blocks of 32768", std::vector<size_t>(count, 32768));
	two_streams();
	latency();
	aftermath("flat", MIB, MIB, 1024);
	aftermath("rows", 2002, 1001, MIB);
	across_link("Uploads", src, host);
	across_link("Downloads", dst, host);
	cudaFreeHost(host);
	gpusol_close(g);
	for (char *memory : { src, dst, expected, matrices })
		cudaFree(memory);
	return !all_right;
}
