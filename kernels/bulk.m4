m4_divert(-1)
Copies by the bulk copy engine of sm_90. There is no bulk copy from global to global memory, so one
thread of each block loads a chunk into shared memory, waits for it, and stores it. Shared memory
then stands in for the registers of the other kernels.

CHUNK(bytes): declares the chunk, and the barrier on which it arrives.
m4_define(`CHUNK', `.shared .align 128 .b8 chunk[$1];
	.shared .align 8 .b64 arrived;
	mbarrier.init.shared::cta.b64 [arrived], 1;
	fence.proxy.async.shared::cta;')

CHUNK_LOAD(space, parity): loads %size bytes from %src under %policy. space is the state space that
the load names: cluster, or cta from PTX 8.6. parity is that of the number of earlier loads.
m4_define(`CHUNK_LOAD', `.reg .pred %done;
	mbarrier.arrive.expect_tx.shared::cta.b64 _, [arrived], %size;
	cp.async.bulk.shared::$1.global.mbarrier::complete_tx::bytes.L2::cache_hint
		[chunk], [%src], %size, [arrived], %policy;
WAIT:
	mbarrier.try_wait.parity.shared::cta.b64 %done, [arrived], $2;
	@!%done bra WAIT;')

CHUNK_STORE([policy]): stores %size bytes to %dst.
m4_define(`CHUNK_STORE', `cp.async.bulk.global.shared::cta.bulk_group`'m4_ifelse($1, , , .L2::cache_hint)
		[%dst], [chunk], %size`'m4_ifelse($1, , , `, $1');
	cp.async.bulk.commit_group;
	// The chunk must outlive the read of it. The store itself lands before the kernel ends.
	cp.async.bulk.wait_group.read 0;')

BULK(name, chunk, space): each block copies one chunk and ends. What is in flight on an SM is its
blocks times the chunk.
m4_define(`BULK', `
// gpusol: op=copy layout=tile access=16 unroll=m4_eval($2 / 16) align=16 threads=1
.visible .entry $1(.param .u64 dst, .param .u64 src, .param .u64 bytes)
{
	.reg .u32 %block, %size;
	.reg .u64 %at;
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
	CHUNK($2)
	CHUNK_LOAD($3, 0)
	CHUNK_STORE
	ret;
}')

m4_define(`BULK_KERNELS', `BULK(bulk4k, 4096, $1)
BULK(bulk16k, 16384, $1)
PACED(paced16k, 16384, $1)')
m4_divert(0)m4_dnl
