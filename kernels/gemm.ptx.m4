m4_include(`common.m4')m4_include(`arithmetic.m4')m4_divert(-1)
What goes before and after a product by cuBLAS, so that the host knows its every result.

The two matrices repeat the rows of the operands of arithmetic.m4, and each row repeats its 128
bytes 128 times. In the first matrix 63 of those repeats are negated, so every tile of the result is
twice the product of the operands. The signs follow the parity of the repeat's bits, which keeps a
partial sum small, and so exact, however cuBLAS divides the depth.

gemm_spread fills a row with each block, from the "period" rows at "operands".

gemm_digest has a block for each SM, which reads so many tiles. It leaves what the blocks of
arithmetic.m4 do, but after step 0 it adds to the digest. A sum that is not an integer would be
rounded as the start is added, so what is rounded off goes into the digest too.

m4_define(`LOAD_FOUR', `
	ld.global.v4.f32 RUN(%acc, 4 * $1, 4), [%sums+m4_eval($1 * 16 * THREADS)];')
m4_define(`DIGEST_ONE', `
	mov.f32 %sum, %acc$1;
	add.rn.f32 %acc$1, %sum, %start;
	sub.rn.f32 %lost, %acc$1, %start;
	sub.rn.f32 %lost, %sum, %lost;
	mov.b32 %word0, %lost;
	shl.b32 %word0, %word0, 1;
	mad.wide.u32 %digest, %word0, 1, %digest;MIX($1)')
m4_define(`BITS', 32)
m4_divert(0)m4_dnl
MODULE(7.0, sm_80)
ROOM
// gpusol: op=helper threads=1024
.visible .entry gemm_spread(.param .u64 operands, .param .u64 matrix, .param .u64 period,
	.param .u64 negates)
.reqntid 1024
{
	.reg .u32 %thread, %row, %at, %signs, %word<4>;
	.reg .pred %second;
	PARAMETER(operands)
	PARAMETER(matrix)
	PARAMETER(period)
	PARAMETER(negates)
	mov.u32 %thread, %tid.x;
	mov.u32 %row, %ctaid.x;
	mad.wide.u32 %matrix, %row, 16384, %matrix;
	mad.wide.u32 %matrix, %thread, 16, %matrix;
	cvt.u32.u64 %at, %period;
	rem.u32 %row, %row, %at;
	and.b32 %at, %thread, 7;
	mad.lo.u32 %at, %row, 8, %at;
	mad.wide.u32 %operands, %at, 16, %operands;
	shr.u32 %at, %thread, 3;
	setp.eq.u32 %second, %at, 1;
	popc.b32 %signs, %at;
	cvt.u32.u64 %at, %negates;
	and.b32 %signs, %signs, %at;
	selp.u32 %signs, 0, %signs, %second;
	mul.lo.u32 %signs, %signs, 0x80008000;
	ld.global.v4.u32 RUN(%word, 0, 4), [%operands];
	xor.b32 %word0, %word0, %signs;
	xor.b32 %word1, %word1, %signs;
	xor.b32 %word2, %word2, %signs;
	xor.b32 %word3, %word3, %signs;
	st.global.v4.u32 [%matrix], RUN(%word, 0, 4);
	ret;
}

// gpusol: op=helper threads=THREADS
.visible .entry gemm_digest(.param .u64 sums, .param .u64 results, .param .u64 tiles,
	.param .u64 serial, .param .u64 step)
.reqntid THREADS
{
	.reg .u32 %thread, %block, %left, %word0;
	.reg .u64 %digest, %mixed, %scratch, %cycles, %time;
	.reg .f32 %acc<32>, %sum, %lost, %start;
	.reg .pred %more;
	PARAMETER(sums)
	PARAMETER(results)
	PARAMETER(tiles)
	PARAMETER(serial)
	PARAMETER(step)
	mov.u32 %thread, %tid.x;
	mov.u32 %block, %ctaid.x;
	mov.b32 %start, START_16;
	mov.u64 %digest, 0;
	cvt.u32.u64 %left, %tiles;
	mul.lo.u32 %left, %left, m4_eval(128 * 256 * 4);
	mad.wide.u32 %sums, %block, %left, %sums;
	mad.wide.u32 %sums, %thread, 16, %sums;
	mad.wide.u32 %results, %block, 32, %results;
	setp.ne.u64 %more, %step, 0;
	@%more ld.global.u64 %serial, [%results];
	st.shared.u64 [room], %serial;
	bar.sync 0;
	mov.u64 %time, %globaltimer;
	mov.u64 %cycles, %clock64;
STEP:EACH(8, `LOAD_FOUR')EACH(32, `DIGEST_ONE')
	add.u64 %sums, %sums, m4_eval(128 * THREADS);
	sub.u32 %left, %left, m4_eval(128 * THREADS);
	setp.ne.u32 %more, %left, 0;
	@%more bra.uni STEP;
	red.shared.add.u64 [room], %digest;
	bar.sync 0;
	mov.u64 %scratch, %clock64;
	sub.u64 %cycles, %scratch, %cycles;
	mov.u64 %scratch, %globaltimer;
	sub.u64 %time, %scratch, %time;
	setp.ne.u32 %more, %thread, 0;
	@%more ret;
	ld.shared.u64 %digest, [room];
	mov.u32 %word0, %smid;
	cvt.u64.u32 %scratch, %word0;
	st.global.v2.u64 [%results], {%digest, %cycles};
	st.global.v2.u64 [%results+16], {%time, %scratch};
	ret;
}
