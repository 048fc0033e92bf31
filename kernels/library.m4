m4_divert(-1)
The kernels of libgpusol for flat copies and rows. src/lib/rows.c has the host's side.

A span is a run of bytes to copy: the whole of a flat copy, or a row. A thread takes one aligned
16-byte word of the destination. It loads the one or two aligned words of the source that hold those
bytes, if they lie between %first and %end, and otherwise goes byte by byte. No CTA waits for
another.

FIND_FLAT(index) and FIND_ROW(index): for that word of the copy, set %to and %from to its span, and
%offset to its place there. The words of a span count from %to rounded down by %mask.
m4_define(`PLACE', `
	and.b64 %wide, %to, %mask;
	sub.u64 %wide, %wide, %to;
	mad.lo.u64 %offset, $1, 16, %wide;')
m4_define(`FIND_FLAT', `
	mov.u64 %to, %dst;
	mov.u64 %from, %first;PLACE($1)')
m4_define(`FIND_ROW', `
	mul.hi.u64 %row, $1, %inverse;
	mul.lo.u64 %wide, %row, %row_words;
	sub.u64 %word, $1, %wide;
	setp.ge.u64 %test, %word, %row_words;
	@%test add.u64 %row, %row, 1;
	@%test sub.u64 %word, %word, %row_words;
	mad.lo.u64 %to, %row, %dst_pitch, %dst;
	mad.lo.u64 %from, %row, %src_pitch, %first;PLACE(%word)')

MOVE_WHOLE: where both addresses and the length are multiples of 16, there is nothing to shift.
m4_define(`MOVE_WHOLE', `
	setp.ge.u64 %test, %offset, %length;
	@%test ret;
	add.u64 %from, %from, %offset;
	add.u64 %to, %to, %offset;
	LOAD(low0, %from)
	st.global.v4.b32 [%to], WORDS_16(low0);
	ret;')

ON_SM90(text, otherwise): for what only the newer module has.
m4_define(`ON_SM90', `m4_ifelse(TARGET, sm_90, `$1', `$2')')

FETCH_SECTOR(address), if %test: L2 must read a sector that is only partly written before it can write
it back, and a prefetch lets it do so early. The plain one fetches all of the line, in vain.
m4_define(`FETCH_SECTOR', `ON_SM90(`and.b64 %wide, $1, -16;
	@%test cp.async.bulk.prefetch.L2.global [%wide], 16;', `@%test prefetch.global.L2 [$1];')')

MOVE_ANY: the bytes from %lo to %hi of the word are in the span. A word of the source that holds none
of them is not loaded, since a gap need not be mapped.
m4_define(`PART', `
	setp.le.s32 %test, %lo, m4_eval($1 * UNIT);
	setp.gt.and.s32 %test, %hi, m4_eval($1 * UNIT), %test;
	shr.u32 %narrow, %low0_`'m4_eval($1 * UNIT / 4), m4_eval($1 * UNIT % 4 * 8);
	@%test st.global.u`'m4_eval(8 * UNIT) [%to+m4_eval($1 * UNIT)], %narrow;')
m4_define(`IN_UNITS', `m4_define(`UNIT', $1)EACH(m4_eval(16 / $1), `PART')
	ret;')
m4_define(`MOVE_ANY', `
	sub.s64 %rest, %length, %offset;
	setp.le.s64 %test, %offset, -16;
	setp.le.or.s64 %test, %rest, 0, %test;
	@%test ret;
	add.u64 %from, %from, %offset;
	add.u64 %to, %to, %offset;
	min.s64 %wide, %offset, 32;
	cvt.u32.u64 %lo, %wide;
	neg.s32 %lo, %lo;
	min.s64 %wide, %rest, 32;
	cvt.u32.u64 %hi, %wide;
	cvt.u32.u64 %skew, %from;
	and.b32 %skew, %skew, 15;
	setp.ne.u32 %skewed, %skew, 0;
	and.b64 %base, %from, -16;
	selp.u64 %wide, 32, 16, %skewed;
	add.u64 %wide, %wide, %base;
	setp.lt.u64 %test, %base, %first;
	setp.gt.or.u64 %test, %wide, %end, %test;
	@%test bra SINGLY;
	add.s32 %narrow, %lo, %skew;
	setp.lt.s32 %test, %narrow, 16;
	@%test LOAD(low0, %base)
	add.s32 %narrow, %hi, %skew;
	setp.gt.and.s32 %test, %narrow, 16, %skewed;
	@%test LOAD(high0, %base+16)
	cvt.u32.u64 %bits, %to;
	and.b32 %bits, %bits, 16;
	add.s32 %narrow, %lo, %bits;
	setp.gt.s32 %test, %narrow, 0;
	add.s32 %narrow, %hi, %bits;
	setp.lt.or.s32 %test, %narrow, 32, %test;
	setp.ne.and.u64 %test, %dst_pitch, %length, %test;
	FETCH_SECTOR(%to)
	SHIFT_BY(%skew)SHIFT(0)
	setp.gt.s32 %test, %lo, 0;
	setp.lt.or.s32 %test, %hi, 16, %test;
	@%test bra EDGE;
	st.global.v4.b32 [%to], WORDS_16(low0);
	ret;
EDGE:
	or.b32 %narrow, %lo, %hi;
	and.b32 %narrow, %narrow, 3;
	setp.ne.u32 %test, %narrow, 0;
	@%test bra BYTES;IN_UNITS(4)
BYTES:IN_UNITS(1)
SINGLY:
	max.s32 %lo, %lo, 0;
	min.s32 %hi, %hi, 16;
BYTE:
	.pragma "nounroll";
	mad.wide.u32 %wide, %lo, 1, %from;
	ld.global.u8 %narrow, [%wide];
	mad.wide.u32 %wide, %lo, 1, %to;
	st.global.u8 [%wide], %narrow;
	add.s32 %lo, %lo, 1;
	setp.lt.s32 %test, %lo, %hi;
	@%test bra BYTE;
	ret;')

MOVE_FLAT: only the first CTA and the last two can be near an end.
m4_define(`MOVE_FLAT', `
	mov.u32 %narrow, %nctaid.x;
	sub.u32 %narrow, %narrow, %block;
	setp.le.u32 %test, %narrow, 2;
	setp.eq.or.u32 %test, %block, 0, %test;
	@%test bra.uni NEAR_AN_END;
	and.b64 %to, %dst, %mask;
	sub.u64 %from, %first, %dst;
	cvt.u32.u64 %skew, %from;
	and.b32 %skew, %skew, 15;
	and.b64 %from, %from, -16;
	mad.lo.u64 %to, %index, 16, %to;
	add.u64 %base, %to, %from;
	setp.eq.u32 %test, %skew, 0;
	LOAD(low0, %base)
	@%test bra.uni SHIFTED;
	LOAD(high0, %base+16)
	SHIFT_BY(%skew)SHIFT(0)
SHIFTED:
	st.global.v4.b32 [%to], WORDS_16(low0);
	ret;
NEAR_AN_END:FIND_FLAT(%index)MOVE_ANY')

MOVE(span, kind, policy): the thread moves its word, and ends.
m4_define(`MOVE', `m4_define(`ACCESS', 16)m4_define(`POLICY', $3)
{
	SETUP_$3`'m4_ifelse($2, FLAT, , `
	setp.ge.u64 %test, %index, %words;
	@%test ret;FIND_$1(%index)')MOVE_$2
}')

PIN(span, kind): the CTAs below "pinning" load with KEEP_POLICY. L2 holds on to only the
latest of those lines, so the other CTAs give normal priority to as many words as they copy, from
just before their own, and the kernel leaves no line pinned. Doing that for every line costs more
than the policy gains.
m4_define(`UNPIN', `
	add.s64 %wide, %offset, m4_eval(15 * $1);
	max.s64 %wide, %wide, 0;
	min.s64 %wide, %wide, %rest;
	add.u64 %wide, %wide, %from;
	and.b64 %wide, %wide, -128;
	applypriority.global.L2::evict_normal [%wide], 128;')
m4_define(`PIN', `
	PARAMETER(pinning)
	cvt.u32.u64 %narrow, %pinning;
	setp.ge.u32 %test, %block, %narrow;
	@%test bra.uni PLAIN;MOVE($1, $2, keep)
PLAIN:
	setp.eq.u32 %test, %narrow, 0;
	@%test bra.uni UNPINNED;
	mov.u32 %bits, %nctaid.x;
	sub.u32 %bits, %bits, %narrow;
	mul.wide.u32 %base, %bits, %threads;
	sub.u64 %base, %index, %base;FIND_$1(%base)
	sub.u64 %rest, %length, 1;EACH(2, `UNPIN')
UNPINNED:')

SPANS(name, FLAT or ROW, FLAT, WHOLE or ANY): "words" in all, and "row_words" in each row.
"inverse" is (2^64 - 1) / row_words.
m4_define(`SPANS', `
// gpusol: op=helper
.visible .entry $1(.param .u64 dst, .param .u64 first, .param .u64 end, .param .u64 length,
	.param .u64 mask, .param .u64 words, .param .u64 row_words, .param .u64 inverse,
	.param .u64 dst_pitch, .param .u64 src_pitch, .param .u64 pinning)
.maxnreg 32
{
	.reg .b32 %thread, %threads, %block, %bits, %narrow, %skew, %lo, %hi, %low0_<4>, %high0_<4>;
	.reg .b64 %index, %word, %row, %offset, %rest, %to, %from, %base, %wide;
	.reg .pred %test, %skewed, %by8, %by4;
	PARAMETER(dst)
	PARAMETER(first)
	PARAMETER(end)
	PARAMETER(length)
	PARAMETER(mask)
	PARAMETER(words)
	PARAMETER(row_words)
	PARAMETER(inverse)
	PARAMETER(dst_pitch)
	PARAMETER(src_pitch)
	mov.u32 %thread, %tid.x;
	mov.u32 %threads, %ntid.x;
	mov.u32 %block, %ctaid.x;
	mul.wide.u32 %index, %block, %threads;
	mad.wide.u32 %index, %thread, 1, %index;ON_SM90(`PIN($2, $3)')MOVE($2, $3, plain)
}')

LIBRARY(version, target): all of a module.
m4_define(`LIBRARY', `m4_define(`TARGET', $2)MODULE($1, $2)
MARKS
SPANS(lib_flat, FLAT, FLAT)
SPANS(lib_rows, ROW, ANY)
SPANS(lib_rows_whole, ROW, WHOLE)
LIST_HEADS(lib_list)
LIST_TAILS(lib_list_tails)
HOST_LIST(lib_host_list)')
m4_divert(0)m4_dnl
