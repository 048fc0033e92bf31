m4_divert(-1)
The kernels of libgpusol for lists. src/lib/list.c has the host's side.

A warp copies a piece at a time: four strips of 512 bytes, with all of its loads in flight. Strips
count from the destination rounded down to an alignment. On the device that is a pair of L2's lines,
which go faster in one instruction than in two.

Each lane holds one entry of a group of 32, with the number of its first strip or piece, and a vote
finds the entry that a number belongs to. Where all addresses and sizes are multiples of 16, the
group is %whole, and the strips of a piece may lie in different blocks. Otherwise a piece lies within
one block.

LIST_ENTRY(name, threads, registers, alignment): "slices" counts the CTAs that share the same blocks.
m4_define(`LIST_ENTRY', `m4_define(`ALIGNMENT', $4)
// gpusol: op=helper threads=$2
.visible .entry $1(.param .u64 dsts, .param .u64 srcs, .param .u64 sizes, .param .u64 count,
	.param .u64 slices, .param .u64 limit, .param .u64 call)
.maxnreg $3
{
	.reg .b32 %thread, %block, %lane, %warp, %warps, %owner, %narrow, %lower, %upper, %bits;
	.reg .b32 %room;
	.reg .b64 %own_to, %own_from, %own_length, %own_start, %own_count, %entry, %total;
	.reg .b64 %to, %from, %length, %start, %piece, %index, %offset, %base, %wide, %nothing;
	.reg .pred %whole, %valid, %test;
	PARAMETER(dsts)
	PARAMETER(srcs)
	PARAMETER(sizes)
	PARAMETER(count)
	PARAMETER(slices)
	mov.u32 %thread, %tid.x;
	mov.u32 %block, %ctaid.x;
	and.b32 %lane, %thread, 31;
	// The shuffle tells the compiler that the lanes stay together.
	shr.u32 %warp, %thread, 5;
	shfl.sync.idx.b32 %warp, %warp, 0, 31, -1;
	cvt.u32.u64 %warps, %slices;
	mul.lo.u32 %warps, %warps, m4_eval($2 / 32);
	mov.u64 %nothing, 0;
	mov.u64 %own_to, 0;
	mov.u64 %own_from, 0;')

READ_ENTRY(registers): one beyond the end of the list has no bytes.
m4_define(`READ_ENTRY', `
	setp.lt.u64 %valid, %entry, %count;
	mov.u64 %$1_length, 0;
	mad.lo.u64 %wide, %entry, 8, %sizes;
	@%valid ld.global.u64 %$1_length, [%wide];
	mad.lo.u64 %wide, %entry, 8, %dsts;
	@%valid ld.global.u64 %$1_to, [%wide];
	mad.lo.u64 %wide, %entry, 8, %srcs;
	@%valid ld.global.u64 %$1_from, [%wide];')

SHUFFLE(to, from, lane): of 64 bits.
m4_define(`SHUFFLE', `
	mov.b64 {%lower, %upper}, $2;
	shfl.sync.idx.b32 %lower, %lower, $3, 31, -1;
	shfl.sync.idx.b32 %upper, %upper, $3, 31, -1;
	mov.b64 $1, {%lower, %upper};')

NUMBER: sets %own_start to the number of the first strip or piece of the entry, and %total to the
pieces of the group.
m4_define(`ADD', `
	mov.b64 {%lower, %upper}, %own_start;
	shfl.sync.up.b32 %lower|%test, %lower, m4_eval(1 << $1), 0, -1;
	shfl.sync.up.b32 %upper, %upper, m4_eval(1 << $1), 0, -1;
	mov.b64 %wide, {%lower, %upper};
	@%test add.u64 %own_start, %own_start, %wide;')
m4_define(`NUMBER', `
	setp.eq.u64 %valid, %own_length, 0;
	or.b64 %wide, %own_to, %own_from;
	or.b64 %wide, %wide, %own_length;
	and.b64 %wide, %wide, 15;
	setp.eq.or.u64 %whole, %wide, 0, %valid;
	vote.sync.all.pred %whole, %whole, -1;
	and.b64 %own_count, %own_to, m4_decr(ALIGNMENT);
	add.u64 %own_count, %own_count, %own_length;
	sub.u64 %own_count, %own_count, 1;
	selp.u32 %bits, 9, 11, %whole;
	shr.u64 %own_count, %own_count, %bits;
	add.u64 %own_count, %own_count, 1;
	selp.u64 %own_count, 0, %own_count, %valid;
	mov.u64 %own_start, %own_count;EACH(5, `ADD')SHUFFLE(%total, %own_start, 31)
	sub.u64 %own_start, %own_start, %own_count;
	@%whole add.u64 %total, %total, 3;
	@%whole shr.u64 %total, %total, 2;')

VOTE(to): the entries that do not start beyond the strip or piece %index.
m4_define(`VOTE', `
	setp.le.u64 %test, %own_start, %index;
	vote.sync.ballot.b32 $1, %test, -1;')

FIND(bytes): sets %to, %from and %length to the last entry in %owner, and %offset to the place of
%index there.
m4_define(`FIND', `
	bfind.u32 %owner, %owner;SHUFFLE(%start, %own_start, %owner)
	sub.u64 %index, %index, %start;m4_dnl
SHUFFLE(%to, %own_to, %owner)SHUFFLE(%from, %own_from, %owner)SHUFFLE(%length, %own_length, %owner)
	and.b64 %wide, %to, m4_decr(ALIGNMENT);
	mul.lo.u64 %offset, %index, $1;
	sub.u64 %offset, %offset, %wide;')

PAUSE: stores that the host's link cannot take yet queue up in the GPU, where they hold up every
other kernel. So a warp waits for those of one piece before it makes those of the next.
m4_define(`PAUSE', `m4_ifelse(REACH, host, `
	membar.gl;')')

BLANK(i): declares a word. Without a value, one that may not be loaded keeps its registers for good.
m4_define(`BLANK', `
	.reg .b32 %low$1_<4>;
	mov.b64 {%low$1_0, %low$1_1}, %nothing;
	mov.b64 {%low$1_2, %low$1_3}, %nothing;')

m4_define(`LOAD_STRIP', `BLANK($1)
	.reg .b64 %to$1;
	.reg .pred %inside$1;
	mad.lo.u64 %index, %piece, 4, $1;VOTE(%owner)FIND(512)
	mad.wide.u32 %offset, %lane, 16, %offset;
	setp.lt.u64 %inside$1, %offset, %length;
	add.u64 %to$1, %to, %offset;
	add.u64 %from, %from, %offset;
	@%inside$1 ld.global.v4.b32 WORDS_16(low$1), [%from];')
m4_define(`STORE_STRIP', `
	@%inside$1 st.global.v4.b32 [%to$1], WORDS_16(low$1);')
m4_define(`PIECE_WHOLE', `EACH(4, `LOAD_STRIP')EACH(4, `STORE_STRIP')')

LOAD_WORD(i) and STORE_WORD(i): the words of a lane lie STRIDE apart from %base, where the block has
%room bytes left. With an alignment of at most STRIDE, only the first can lie before the block, and
it is then not %valid.
m4_define(`FITS', `
	setp.ge.m4_ifelse($1, 0, and.)s32 %test, %room, m4_eval($1 * STRIDE + 16)m4_ifelse($1, 0, `, %valid');')
m4_define(`LOAD_WORD', `FITS($1)
	@%test ld.global.v4.b32 WORDS_16(low$1), [%base+m4_eval($1 * STRIDE)];')
m4_define(`STORE_WORD', `FITS($1)
	@%test st.global.v4.b32 [%base+m4_eval($1 * STRIDE)], WORDS_16(low$1);')

PIECE_ANY: the block runs from %lo to %hi in the piece. A lane loads the aligned words of the source
that lie wholly in the block, and takes the rest of what it stores from the next lane; the last lane
takes it from the first, which loads a fifth word. That leaves under 32 bytes at each end of a block,
which go one to a lane. library.m4 says why the ends are prefetched.
m4_define(`BORROW', `
	selp.b32 %high`'WHICH`'_$1, %low`'m4_incr(WHICH)_$1, %low`'WHICH`'_$1, %leads;
	shfl.sync.idx.b32 %high`'WHICH`'_$1, %high`'WHICH`'_$1, %narrow, 31, -1;')
m4_define(`SHIFT_WORD', `m4_define(`WHICH', $1)
	.reg .b32 %high$1_<4>;EACH(4, `BORROW')SHIFT($1)')
m4_define(`LOAD_END', `
	mov.u32 %$1, 0;
	mad.wide.s32 %wide, %$1_at, 1, %from;
	@%has_$1 ld.global.u8 %$1, [%wide];m4_ifelse(REACH, host, , `
	mad.wide.s32 %wide, %$1_at, 1, %to;
	setp.eq.and.u32 %test, %lane, $2, %has_$1;
	FETCH_SECTOR(%wide)')')
m4_define(`STORE_END', `
	mad.wide.s32 %wide, %$1_at, 1, %to;
	@%has_$1 st.global.u8 [%wide], %$1;')
m4_define(`PIECE_ANY', `m4_define(`STRIDE', 512)EACH(5, `BLANK')
	.reg .b32 %skew, %lo, %hi, %at, %head, %tail, %head_at, %tail_at;
	.reg .pred %skewed, %by8, %by4, %leads, %has_head, %has_tail;
	mov.u64 %index, %piece;VOTE(%owner)FIND(2048)
	add.u64 %to, %to, %offset;
	add.u64 %from, %from, %offset;
	min.s64 %wide, %offset, 64;
	cvt.u32.u64 %lo, %wide;
	neg.s32 %lo, %lo;
	sub.u64 %wide, %length, %offset;
	min.s64 %wide, %wide, 2112;
	cvt.u32.u64 %hi, %wide;
	cvt.u32.u64 %skew, %from;
	and.b32 %skew, %skew, 15;
	setp.ne.u32 %skewed, %skew, 0;
	setp.eq.u32 %leads, %lane, 0;
	shl.b32 %at, %lane, 4;
	sub.s32 %at, %at, %skew;
	setp.ge.s32 %valid, %at, %lo;
	sub.s32 %room, %hi, %at;
	mad.wide.s32 %base, %at, 1, %from;EACH(4, `LOAD_WORD')FITS(4)
	and.pred %test, %test, %leads;
	and.pred %test, %test, %skewed;
	@%test ld.global.v4.b32 WORDS_16(low4), [%base+2048];
	add.s32 %head_at, %lo, %lane;
	setp.ge.s32 %has_head, %lo, 0;
	setp.lt.and.s32 %has_head, %head_at, %hi, %has_head;LOAD_END(head, 0)
	add.s32 %tail_at, %hi, %lane;
	sub.s32 %tail_at, %tail_at, 32;
	setp.le.s32 %has_tail, %hi, 2048;
	setp.ge.and.s32 %has_tail, %tail_at, %lo, %has_tail;LOAD_END(tail, 31)PAUSE
	@!%skewed bra.uni SHIFTED;
	add.u32 %narrow, %lane, 1;
	SHIFT_BY(%skew)EACH(4, `SHIFT_WORD')
	sub.s32 %room, %room, 16;
SHIFTED:
	mad.wide.u32 %base, %lane, 16, %to;EACH(4, `STORE_WORD')STORE_END(head)STORE_END(tail)')

PIECES(device or host, kind of a whole piece): the warp copies %piece, and every one that is a
multiple of %warps further.
m4_define(`LOOP', `
$1_PIECE:
	.pragma "nounroll";
	setp.ge.u64 %test, %piece, %total;
	@%test bra.uni COPIED;
{PIECE_$1
}
	mad.wide.u32 %piece, %warps, 1, %piece;
	bra.uni $1_PIECE;')
m4_define(`PIECES', `m4_define(`REACH', $1)
	@!%whole bra.uni ANY_PIECE;LOOP($2)LOOP(ANY)
COPIED:')

Lists on the device. The host cannot see the sizes, and a call may not allocate, so no kernel can plan
for another. Instead "slices" CTAs share the pieces of each group.

A long list leaves few CTAs to a group, so its first kernel copies only "limit" bytes of a block. If
that leaves anything, the second kernel has every CTA look through all the sizes, and share the
rest. It learns from "marks" the first and the last group to look at. Each of the two words has the
number of the call above the group, and only ever rises. So calls that meet in one mark, and replays
of a graph, may make each other look further than they need, but never miss.
m4_define(`MARK_COUNT', 256)
m4_define(`MARKS', `.global .align 16 .u64 marks[m4_eval(2 * MARK_COUNT)];')
m4_define(`GROUP_BITS', 27)
m4_define(`LAST_GROUP', m4_eval((1 << GROUP_BITS) - 1))
m4_define(`FIND_MARK', `
	.reg .b32 %slice;
	.reg .b64 %group, %mark;
	PARAMETER(limit)
	PARAMETER(call)
	mov.u64 %mark, marks;
	and.b64 %wide, %call, m4_decr(MARK_COUNT);
	mad.lo.u64 %mark, %wide, 16, %mark;
	shl.b64 %call, %call, GROUP_BITS;')

GROUP(threads, cut): the CTA copies its %slice of the %group, each block as "cut" trims it.
m4_define(`GROUP', `
	shl.b64 %entry, %group, 5;
	mad.wide.u32 %entry, %lane, 1, %entry;READ_ENTRY(own)$2
	mad.lo.u32 %narrow, %slice, m4_eval($1 / 32), %warp;
	cvt.u64.u32 %piece, %narrow;NUMBER()PIECES(device, WHOLE)')

m4_define(`LIST_HEADS', `LIST_ENTRY($1, 128, 56, 256)FIND_MARK
	cvt.u32.u64 %lower, %slices;
	div.u32 %upper, %block, %lower;
	rem.u32 %slice, %block, %lower;
	cvt.u64.u32 %group, %upper;GROUP(128, `
	or.b32 %narrow, %slice, %warp;
	setp.eq.u32 %test, %narrow, 0;
	setp.gt.and.u64 %test, %own_length, %limit, %test;
	or.b64 %wide, %call, %group;
	@%test red.global.max.u64 [%mark+8], %wide;
	xor.b64 %wide, %wide, LAST_GROUP;
	@%test red.global.max.u64 [%mark], %wide;
	min.u64 %own_length, %own_length, %limit;')
	ret;
}')

Each thread looks at 4 sizes at a time. A group starts at another CTA than the one before it.
m4_define(`LOOK', `
	add.u64 %entry, %scan, m4_eval($1 * 128);
	mad.wide.u32 %entry, %thread, 1, %entry;
	setp.lt.u64 %valid, %entry, %count;
	mad.lo.u64 %wide, %entry, 8, %sizes;
	mov.u64 %size$1, 0;
	@%valid ld.global.u64 %size$1, [%wide];')
m4_define(`NOTE', `
	setp.gt.or.u64 %found, %size$1, %limit, %found;')
m4_define(`LIST_TAILS', `LIST_ENTRY($1, 128, 80, 256)FIND_MARK
	.shared .align 16 .b8 seen[16];
	.reg .b64 %scan, %first, %end, %size<4>;
	.reg .pred %found;
	setp.eq.u32 %test, %thread, 0;
	@%test ld.global.v2.u64 {%first, %end}, [%mark];
	@%test st.shared.v2.u64 [seen], {%first, %end};
	bar.sync 0;
	ld.shared.v2.u64 {%first, %end}, [seen];
	setp.lt.u64 %test, %end, %call;
	@%test ret;
	sub.u64 %first, %first, %call;
	min.u64 %first, %first, LAST_GROUP;
	xor.b64 %first, %first, LAST_GROUP;
	shl.b64 %scan, %first, 5;
	sub.u64 %end, %end, %call;
	min.u64 %end, %end, LAST_GROUP;
	mad.lo.u64 %end, %end, 32, 32;
	min.u64 %count, %count, %end;
SCAN:EACH(4, `LOOK')
	setp.ne.u32 %found, 0, 0;EACH(4, `NOTE')
	bar.red.or.pred %found, 0, %found;
	shr.u64 %group, %scan, 5;
	add.u64 %scan, %scan, 512;
	@!%found bra.uni SCANNED;
NEXT:
	cvt.u32.u64 %lower, %group;
	cvt.u32.u64 %upper, %slices;
	rem.u32 %lower, %lower, %upper;
	mad.lo.u32 %lower, %lower, 37, %block;
	rem.u32 %slice, %lower, %upper;GROUP(128, `
	min.u64 %wide, %own_length, %limit;
	sub.u64 %own_length, %own_length, %wide;
	add.u64 %own_to, %own_to, %wide;
	add.u64 %own_from, %own_from, %wide;')
	add.u64 %group, %group, 1;
	shl.b64 %wide, %group, 5;
	setp.lt.u64 %test, %wide, %scan;
	setp.lt.and.u64 %test, %wide, %count, %test;
	@%test bra.uni NEXT;
SCANNED:
	setp.lt.u64 %test, %scan, %count;
	@%test bra.uni SCAN;
	ret;
}')
m4_divert(0)m4_dnl
