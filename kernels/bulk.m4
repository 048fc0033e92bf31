m4_divert(-1)
BULK(name, chunk, space): a copy by the bulk copy engine of sm_90. There is no bulk copy from
global to global memory, so one thread of each block loads a chunk into shared memory, waits for
it, and stores it. Shared memory then stands in for the registers of the other kernels: what is in
flight on an SM is its blocks times the chunk.

space is the state space that the load names: cluster, or cta from PTX 8.6.
m4_define(`BULK', `
// gpusol: op=copy layout=tile access=16 unroll=m4_eval($2 / 16) align=16 threads=1
.visible .entry $1(.param .u64 dst, .param .u64 src, .param .u64 bytes)
{
	.shared .align 128 .b8 chunk[$2];
	.shared .align 8 .b64 arrived;
	.reg .u32 %block, %size;
	.reg .u64 %at;
	.reg .pred %done;
	PARAMETER(dst)
	PARAMETER(src)
	PARAMETER(bytes)
	mov.u32 %block, %ctaid.x;
	mul.wide.u32 %at, %block, $2;
	add.u64 %src, %src, %at;
	add.u64 %dst, %dst, %at;
	sub.u64 %bytes, %bytes, %at;
	min.u64 %bytes, %bytes, $2;
	cvt.u32.u64 %size, %bytes;
	KEEP_POLICY

	mbarrier.init.shared::cta.b64 [arrived], 1;
	fence.proxy.async.shared::cta;
	mbarrier.arrive.expect_tx.shared::cta.b64 _, [arrived], %size;
	cp.async.bulk.shared::$3.global.mbarrier::complete_tx::bytes.L2::cache_hint
		[chunk], [%src], %size, [arrived], %policy;
WAIT:
	mbarrier.try_wait.parity.shared::cta.b64 %done, [arrived], 0;
	@!%done bra WAIT;

	cp.async.bulk.global.shared::cta.bulk_group [%dst], [chunk], %size;
	cp.async.bulk.commit_group;
	// The chunk must outlive the read of it. The store itself lands before the kernel ends.
	cp.async.bulk.wait_group.read 0;
	ret;
}')

m4_define(`BULK_KERNELS', `BULK(bulk4k, 4096, $1)
BULK(bulk16k, 16384, $1)')
m4_divert(0)m4_dnl
