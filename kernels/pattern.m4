m4_divert(-1)
Kernels that write the test pattern and check it. They are the write-only and read-only
benchmarks too, so those move real data and prove it.

The pattern is an endless stream of bytes, defined in src/measure/pattern.c. Byte 0 of a range is
byte "position" of the stream, XORed with "invert". A check adds what it finds to "tally": the
count of wrong bytes, the lowest wrong address, and the OR of the differences.

These kernels must stay light: a power limit lowers the clock of the SMs but not of the memory.
So the first of the two multiplications of a word is done once, and then kept up by additions.

m4_define(`GOLDEN', `0x9e3779b97f4a7c15')

WORD(register, n): the 8-byte word of the stream that lies n words after the one of %seed.
m4_define(`WORD', `mad.lo.u64 $1, $2, GOLDEN, %seed;
	shr.u64 %scratch, $1, 32;
	xor.b64 $1, $1, %scratch;
	mul.lo.u64 $1, $1, 0xd6e8feb86659fd93;
	shr.u64 %scratch, $1, 32;
	xor.b64 $1, $1, %scratch;
	xor.b64 $1, $1, %invert;')

EXPECT_<access>(i): sets %first, and for 16 bytes %second, to the stream at %at<i>. They must be
used in the order of i, and the one-byte kernels cannot be unrolled.
m4_define(`EXPECT_1', `WORD(%first, 0)
	shr.u64 %first, %first, %skew;
	and.b64 %first, %first, 255;')
m4_define(`EXPECT_16', `m4_ifelse($1, 0, , `add.u64 %seed, %seed, %leap;')
	WORD(%first, 0)
	WORD(%second, 1)
	@%whole bra.uni WHOLE$1;
	WORD(%third, 2)
	sub.u32 %rest, 64, %skew;
	shr.u64 %first, %first, %skew;
	shl.b64 %scratch, %second, %rest;
	or.b64 %first, %first, %scratch;
	shr.u64 %second, %second, %skew;
	shl.b64 %scratch, %third, %rest;
	or.b64 %second, %second, %scratch;
WHOLE$1:')

m4_define(`PATTERN_ENTRY', `// gpusol: op=$2 layout=tile access=$3 unroll=$4
.visible .entry $1(.param .u64 dst, .param .u64 src, .param .u64 bytes,
	.param .u64 position, .param .u64 invert, .param .u64 tally)
{
	.reg .u64 %address, %seed, %leap, %scratch, %first, %second, %third;
	.reg .u32 %skew, %bits, %rest;
	.reg .pred %whole;
	PARAMETER(bytes)
	PARAMETER(position)
	PARAMETER(invert)
	FIRST_OFFSET($3, $4)
	add.u64 %seed, %position, %at;
	cvt.u32.u64 %skew, m4_ifelse($3, 1, %seed, %position);
	shl.b32 %skew, %skew, 3;
	and.b32 %skew, %skew, 56;
	setp.eq.u32 %whole, %skew, 0;
	shr.u64 %seed, %seed, 3;
	mul.lo.u64 %seed, %seed, GOLDEN;
	shr.u64 %leap, %step, 3;
	mul.lo.u64 %leap, %leap, GOLDEN;EACH($4, `LOCATE')')

WRITE(name, access, unroll): fills dst. access is 1 or 16.
m4_define(`WRITE_1', `
	EXPECT_1($1)
	add.u64 %address, %dst, %at$1;
	@%inside$1 st.global.u8 [%address], %first;')
m4_define(`WRITE_16', `
	EXPECT_16($1)
	add.u64 %address, %dst, %at$1;
	@%inside$1 st.global.v2.u64 [%address], {%first, %second};')
m4_define(`WRITE', `
PATTERN_ENTRY($1, write, $2, $3)
	PARAMETER(dst)EACH($3, `WRITE_$2')
	ret;
}')

COUNT(difference, address): notes the bytes of an 8-byte difference that are not zero.
m4_define(`COUNT', `or.b64 %flipped, %flipped, $1;
	shr.u64 %scratch, $1, 4;
	or.b64 $1, $1, %scratch;
	shr.u64 %scratch, $1, 2;
	or.b64 $1, $1, %scratch;
	shr.u64 %scratch, $1, 1;
	or.b64 $1, $1, %scratch;
	and.b64 $1, $1, 0x0101010101010101;
	popc.b64 %rest, $1;
	add.u32 %wrong, %wrong, %rest;
	setp.ne.u32 %differs, %rest, 0;
	brev.b64 %scratch, $1;
	clz.b64 %rest, %scratch;
	shr.u32 %rest, %rest, 3;
	cvt.u64.u32 %scratch, %rest;
	add.u64 %scratch, %scratch, $2;
	@%differs min.u64 %lowest, %lowest, %scratch;')

READ(name, access, unroll): checks src. Only a thread that finds a wrong byte touches the tally.
A single byte is kept in its place within the aligned 8-byte word, so that a flipped bit has the
same number whichever kernel found it.
m4_define(`READ_1', `
	.reg .u64 %got$1_<2>;
	add.u64 %address, %src, %at$1;
	@%inside$1 ld.global.u8 %got$1_0, [%address];')
m4_define(`READ_16', `
	.reg .u64 %got$1_<2>;
	add.u64 %address, %src, %at$1;
	@%inside$1 ld.global.v2.u64 {%got$1_0, %got$1_1}, [%address];')
m4_define(`DIFFER_1', `
	EXPECT_1($1)
	xor.b64 %first, %first, %got$1_0;
	add.u64 %address, %src, %at$1;
	cvt.u32.u64 %bits, %address;
	and.b32 %bits, %bits, 7;
	shl.b32 %bits, %bits, 3;
	shl.b64 %first, %first, %bits;
	mov.u64 %second, 0;JUDGE($1)')
m4_define(`DIFFER_16', `
	EXPECT_16($1)
	xor.b64 %first, %first, %got$1_0;
	xor.b64 %second, %second, %got$1_1;JUDGE($1)')
m4_define(`JUDGE', `
	or.b64 %scratch, %first, %second;
	setp.ne.and.u64 %differs, %scratch, 0, %inside$1;
	@!%differs bra SAME$1;
	add.u64 %address, %src, %at$1;
	and.b64 %address, %address, -8;
	COUNT(%first, %address)
	add.u64 %address, %address, 8;
	COUNT(%second, %address)
SAME$1:')
m4_define(`READ', `
PATTERN_ENTRY($1, read, $2, $3)
	.reg .u64 %lowest, %flipped;
	.reg .u32 %wrong;
	.reg .pred %differs;
	mov.u64 %lowest, -1;
	mov.u64 %flipped, 0;
	mov.u32 %wrong, 0;
	PARAMETER(src)EACH($3, `READ_$2')EACH($3, `DIFFER_$2')
	setp.eq.u32 %differs, %wrong, 0;
	@%differs ret;
	PARAMETER(tally)
	cvt.u64.u32 %scratch, %wrong;
	red.global.add.u64 [%tally], %scratch;
	red.global.min.u64 [%tally+8], %lowest;
	red.global.or.b64 [%tally+16], %flipped;
	ret;
}')
m4_divert(0)m4_dnl
