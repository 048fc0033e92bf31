m4_divert(-1)
Kernels that write the floats of a reduction, and check their sums.

Element i is weight * (1 + (hash(first + i) & mask)). The ranks differ only in their weights, so a
sum is the same formula with the sum of the weights. The host keeps that below 2^24, where every
order of addition gives the same float. "tally" is that of pattern.m4.

SUMMANDS(name, deed): a grid-stride loop that does the deed with %value and %address.
m4_define(`SUMMANDS', `
// gpusol: op=helper
.visible .entry $1(.param .u64 data, .param .u64 count, .param .u64 first,
	.param .u64 mask, .param .u64 weight, .param .u64 tally)
{
	.reg .u64 %address, %word, %scratch;
	.reg .b32 %value, %found;
	.reg .pred %past, %differs;
	PARAMETER(data)
	PARAMETER(count)
	PARAMETER(first)
	PARAMETER(mask)
	PARAMETER(weight)
	PARAMETER(tally)
	FIRST_OFFSET(1, 1)
	mov.u32 %block, %nctaid.x;
	mul.wide.u32 %step, %block, %threads;
NEXT:
	setp.ge.u64 %past, %at, %count;
	@%past ret;
	add.u64 %word, %first, %at;
	mul.lo.u64 %word, %word, GOLDEN;
	shr.u64 %scratch, %word, 32;
	xor.b64 %word, %word, %scratch;
	mul.lo.u64 %word, %word, GOLDEN;
	shr.u64 %word, %word, 32;
	and.b64 %word, %word, %mask;
	mad.lo.u64 %word, %word, %weight, %weight;
	cvt.u32.u64 %value, %word;
	cvt.rn.f32.u32 %value, %value;
	mad.lo.u64 %address, %at, 4, %data;
	$2
	add.u64 %at, %at, %step;
	bra NEXT;
}')
m4_divert(0)m4_dnl
SUMMANDS(summands_write, `st.global.b32 [%address], %value;')
SUMMANDS(summands_check, `ld.global.b32 %found, [%address];
	xor.b32 %found, %found, %value;
	setp.ne.b32 %differs, %found, 0;
	cvt.u64.u32 %scratch, %found;
	@%differs red.global.add.u64 [%tally], 4;
	@%differs red.global.min.u64 [%tally+8], %address;
	@%differs red.global.or.b64 [%tally+16], %scratch;')
