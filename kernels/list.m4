m4_divert(-1)
Kernels that copy a list of equal blocks, each given as two addresses: destination, then source.
src/measure/worklist.h has the host's side of the parameters.

Blocks are cut into pieces of 4 KiB, and one warp copies a piece with all eight of its loads in
flight. The list lies in host memory, where a read costs over a microsecond whatever its length.
So the threads of a CTA fetch the entries for "share" pieces side by side, in one wide read, and
pass them to its eight warps through shared memory.

m4_define(`LIST_PARAMETERS', `.param .u64 entries, .param .u64 count, .param .u64 bytes, .param .u64 share')

m4_define(`LIST_SETUP', `.shared .align 16 .b8 parts[8192];
	.reg .u32 %thread, %cta, %ctas, %lane, %here, %part, %slot, %parts;
	.reg .u32 %length, %head, %body, %ragged, %at, %low;
	.reg .u64 %cuts, %pieces, %base, %stride, %piece, %entry, %offset, %wide, %to, %from;
	.reg .u64 %to_at, %from_at;
	.reg .pred %listed, %test;
	PARAMETER(entries)
	PARAMETER(count)
	PARAMETER(bytes)
	PARAMETER(share)
	mov.u32 %thread, %tid.x;
	mov.u32 %cta, %ctaid.x;
	mov.u32 %ctas, %nctaid.x;
	mov.u32 %parts, parts;
	and.b32 %lane, %thread, 31;
	add.u64 %cuts, %bytes, 4095;
	shr.u64 %cuts, %cuts, 12;
	mul.lo.u64 %pieces, %cuts, %count;
	cvt.u64.u32 %stride, %ctas;
	mul.lo.u64 %stride, %stride, %share;
	setp.gt.u64 %listed, %count, 1;')

FETCH_PART: the thread works out one piece. The only entry of a list is in %dst and %src instead.
m4_define(`FETCH_PART', `cvt.u64.u32 %piece, %thread;
	add.u64 %piece, %piece, %base;
	div.u64 %entry, %piece, %cuts;
	mul.lo.u64 %offset, %entry, %cuts;
	sub.u64 %offset, %piece, %offset;
	shl.b64 %offset, %offset, 12;
	mov.u64 %to, %dst;
	mov.u64 %from, %src;
	mad.lo.u64 %entry, %entry, 16, %entries;
	@%listed $1.global.v2.u64 {%to, %from}, [%entry];
	add.u64 %to, %to, %offset;
	add.u64 %from, %from, %offset;
	sub.u64 %wide, %bytes, %offset;
	min.u64 %wide, %wide, 4096;
	cvt.u32.u64 %length, %wide;
	mad.lo.u32 %slot, %thread, 32, %parts;
	st.shared.v2.u64 [%slot], {%to, %from};
	st.shared.u32 [%slot+16], %length;')

COPY_PART: the warp copies piece %part. Its middle goes in 16-byte words and its ends in bytes; all
of it goes in bytes if the two addresses differ modulo 16. Loads bypass L1, which nothing would
refresh while a kernel stays resident.
m4_define(`LOAD_WORD', `
	.reg .b32 %word$1_<4>;
	.reg .pred %inside$1;
	add.u32 %low, %at, m4_eval($1 * 512);
	setp.lt.u32 %inside$1, %low, %body;
	@%inside$1 ld.global.cg.v4.b32 {%word$1_0, %word$1_1, %word$1_2, %word$1_3}, [%from_at+m4_eval($1 * 512)];')
m4_define(`STORE_WORD', `
	@%inside$1 st.global.v4.b32 [%to_at+m4_eval($1 * 512)], {%word$1_0, %word$1_1, %word$1_2, %word$1_3};')
m4_define(`POINT_AT', `cvt.u64.u32 %wide, $1;
	add.u64 %to_at, %to, %wide;
	add.u64 %from_at, %from, %wide;')
m4_define(`COPY_PART', `mad.lo.u32 %slot, %part, 32, %parts;
	ld.shared.v2.u64 {%to, %from}, [%slot];
	ld.shared.u32 %length, [%slot+16];
	cvt.u32.u64 %head, %to;
	cvt.u32.u64 %low, %from;
	xor.b32 %low, %low, %head;
	and.b32 %low, %low, 15;
	setp.eq.u32 %test, %low, 0;
	neg.s32 %head, %head;
	and.b32 %head, %head, 15;
	min.u32 %head, %head, %length;
	selp.u32 %head, %head, %length, %test;
	sub.u32 %body, %length, %head;
	and.b32 %body, %body, -16;
	shl.b32 %at, %lane, 4;
	add.u32 %low, %at, %head;
	POINT_AT(%low)EACH(8, `LOAD_WORD')EACH(8, `STORE_WORD')
	sub.u32 %ragged, %length, %body;
	mov.u32 %at, %lane;
BYTE:
	setp.ge.u32 %test, %at, %ragged;
	@%test bra COPIED;
	setp.lt.u32 %test, %at, %head;
	selp.u32 %low, 0, %body, %test;
	add.u32 %low, %low, %at;
	POINT_AT(%low)
	ld.global.cg.u8 %low, [%from_at];
	st.global.u8 [%to_at], %low;
	add.u32 %at, %at, 32;
	bra BYTE;
COPIED:')

SERVE(load): copies the list, and ends on a barrier. Every CTA must have at least one piece.
m4_define(`SERVE', `cvt.u64.u32 %base, %cta;
	mul.lo.u64 %base, %base, %share;
PASS:
	sub.u64 %wide, %pieces, %base;
	min.u64 %wide, %wide, %share;
	cvt.u32.u64 %here, %wide;
	setp.ge.u32 %test, %thread, %here;
	@%test bra FETCHED;
	FETCH_PART($1)
FETCHED:
	bar.sync 0;
	shr.u32 %part, %thread, 5;
PART:
	setp.ge.u32 %test, %part, %here;
	@%test bra PASSED;
	COPY_PART
	add.u32 %part, %part, 8;
	bra PART;
PASSED:
	bar.sync 0;
	add.u64 %base, %base, %stride;
	setp.lt.u64 %test, %base, %pieces;
	@%test bra PASS;')
m4_divert(0)m4_dnl
