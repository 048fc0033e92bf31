m4_divert(-1)
The screen for silent faults. Each screen_*.ptx.m4 is a table of the kinds that need its target:

    KIND(name, cost, spellings)    held to the other SMs
    EXACT(name, cost, spellings)   also held to the CPU, by src/measure/exact.c

Spellings are between blanks, and "{a|b}" stands for one with each. A kind gets 1 / cost of the
usual steps, and a cost is at most 16. How an instruction takes its operands follows from its types
and from the FORM of its first word.

A launch runs one kind, with one block on each SM. In each step a thread runs every spelling on the
same three operands, and folds every bit of each result into its hash. The first step's operands are
among the host's SAMPLES, and it has a hash of its own. A block leaves the sums of the two hashes
and its SM where the blocks of arithmetic.m4 leave their digest and theirs.

An operand has 64 bits, and a narrower type takes the top of them. For operand a, %ad is all of it,
%a0 and %a1 are its upper and lower word, and %ah is the top 16 bits.

m4_define(`THREADS', 1024)
m4_define(`SAMPLES', 256)
m4_define(`KINDS', 0)

What follows from a spelling. m4 calls these with the spelling in SPELLING.
m4_define(`HAS', `m4_ifelse(m4_regexp(SPELLING, `$1'), -1, `$3', `$2')')
m4_define(`FROM_END', `m4_regexp(SPELLING, `\([^.]*\)'m4_substr(`\.[^.]*\.[^.]*\.[^.]*', 0,
	m4_eval(7 * $1))`$', `\1')')
m4_define(`BITS_OF', `m4_ifelse($1, pred, 1, m4_regexp($1, `^e'), 0, m4_regexp($1x, `x2\|x$',
	`m4_ifelse(\&, x2, 16, 8)'), m4_regexp($1, `x2'), -1, m4_patsubst($1, `[a-z]'), 32)')
m4_define(`SIZE_OF', `m4_ifelse(BITS_OF($1), 1, p, BITS_OF($1), 64, d, BITS_OF($1), 32, 0, h)')
m4_define(`ARG', `%$1`'SIZE`'')

A hash is one to one in each result and in the hash so far, so no wrong bit can get lost in it.
m4_define(`STIR', `
	mad.lo.u32 $1, $1, 0x9e3779b1, $2;
	shf.l.wrap.b32 $1, $1, $1, 13;')
m4_define(`FOLD_0', `STIR(%hash, %r0_$1)')
m4_define(`FOLD_h', `
	cvt.u32.u16 %t, %rh_$1;STIR(%hash, %t)')
m4_define(`FOLD_p', `
	selp.u32 %t, 1, 0, %rp_$1;STIR(%hash, %t)')
m4_define(`FOLD_d', `
	mov.b64 {%t, %u}, %rd_$1;STIR(%hash, %t)STIR(%hash, %u)')
m4_define(`FOLD', `m4_ifelse($2, 0, , `FOLD($1, m4_decr($2))FOLD_$1(m4_decr($2))')')

m4_define(`DRAW', `
	shr.u32 %t, $1, 15;
	xor.b32 $1, $1, %t;
	mad.lo.u32 $1, $1, 0x2c1b3c6d, $2;')
m4_define(`DRAW_WORD', `DRAW(%bits, %count)
	lop3.b32 %$1$2, %bits, %keep_$1`'m4_eval($2 % 2), %set_$1`'m4_eval($2 % 2), 0xea;')
m4_define(`ONCE', `m4_ifdef(`DID_$1', , `m4_define(`DID_$1')$1()')')
m4_define(`DRAW_TWO', `DRAW_WORD($1, 2)DRAW_WORD($1, 3)
	mov.b64 %$1e, {%$1`'3, %$1`'2};')
m4_define(`DRAW_MORE', `DRAW_TWO(a)DRAW_TWO(b)DRAW_TWO(c)')

Registers in braces: so many results of a size, or so many words of an operand.
m4_define(`LIST', `m4_ifelse($2, 1, , `LIST(`$1', m4_decr($2), $3, $4), ')$1(m4_decr($2), $3, $4)')
m4_define(`RESULT_AT', `%r$2_$1')
m4_define(`WORD_AT', `%$3`'m4_ifelse($2, 0, m4_eval($1 % 4), $2, h, h, m4_eval($1 % 2), 0, d, e)')
m4_define(`RESULTS', `{LIST(`RESULT_AT', $2, $1)}')
m4_define(`WORDS', `{LIST(`WORD_AT', $3, $2, $1)}')

The forms. GIVES(size of the result, operands) is the usual one.
m4_define(`JOIN', `$1`'m4_ifelse($2, , , `, JOIN(m4_shift($@))')')
m4_define(`GIVES', `
	SPELLING JOIN(%r$1_0, m4_shift($@));FOLD_$1(0)')
m4_define(`FORM', `m4_define(`FORM_$2', `$1')m4_ifelse($3, , ,
	`FORM(`$1', m4_shift(m4_shift($@)))')')
m4_define(`WIDER', `HAS(`\.wide', `m4_ifelse(SIZE, h, 0, d)', SIZE)')

FORM(`GIVES(SIZE, ARG(a))', abs, neg, not, cnot, brev, rcp, sqrt, rsqrt, sin, cos, lg2, ex2, tanh)
FORM(`GIVES(0, %a0)', movmatrix)
FORM(`GIVES(0, ARG(a))', popc, clz, bfind)
FORM(`GIVES(WIDER, ARG(a), ARG(b))', add, sub, mul, mul24, div, rem, min, max, copysign)
FORM(`GIVES(SIZE, ARG(a), ARG(b))', and, or, xor)
FORM(`GIVES(WIDER, ARG(a), ARG(b), %c`'WIDER)', fma, mad, mad24, sad, dp4a, dp2a)
FORM(`GIVES(SIZE, ARG(a), %shift)', shl, shr)
FORM(`GIVES(SIZE, ARG(a), %shift, %length)', bfe)
FORM(`GIVES(SIZE, ARG(a), ARG(c), %shift, %length)', bfi)
FORM(`GIVES(0, %a0, %c0, %shift)', shf)
FORM(`GIVES(0, %a0, %b0, %c0, 0x96)GIVES(0, %a0, %b0, %c0, 0xe8)GIVES(0, %a0, %b0, %c0, 0x6a)',
	lop3)
FORM(`GIVES(p, ARG(a))', testp)
FORM(`HAS(`x2', `
	SPELLING %rp_0|%rp_1, %a0, %b0;FOLD(p, 2)', `GIVES(p, ARG(a), ARG(b))')', setp)
FORM(`GIVES(SIZE_OF(FROM_END(1)), ARG(a), ARG(b))', set)
FORM(`GIVES(SIZE, ARG(a), ARG(b), %odd)', selp)
FORM(`GIVES(0, %a0, %b0, %c0)', slct, prmt)
FORM(`HAS(`pack', `GIVES(0, %a0, %b0`'HAS(`b32$', `, %c0'))', `HAS(`x2\.f32$',
	`GIVES(SIZE_OF(FROM_END(1)), %a0, %b0)', `GIVES(SIZE_OF(FROM_END(1)), ARG(a))')')', cvt)
FORM(`
	add.cc.u32 %r0_1, %a1, %b1;GIVES(0, %a0, %b0)FOLD_0(1)', addc)
FORM(`
	sub.cc.u32 %r0_1, %a1, %b1;GIVES(0, %a0, %b0)FOLD_0(1)', subc)
FORM(`
	mad.lo.cc.u32 %r0_1, %a0, %b0, %c1;GIVES(0, %a0, %b0, %c0)FOLD_0(1)', madc)
FORM(`GIVES(0, %a0, %length, HAS(`\.up', 0, 31), -1)', shfl)
FORM(`GIVES(SIZE, %odd, -1)', vote)
FORM(`GIVES(0, ARG(a), -1)', redux, match)

Each thread has 16 bytes of shared memory and of global, and reads those of a neighbour too. There
is global memory for the 1024 blocks of SM_LIMIT.
m4_define(`SPACE', `HAS(`global', global, shared)')
m4_define(`OWN', `[%own_`'SPACE]')
m4_define(`FIND_GLOBAL', `m4_ifdef(`HAS_SCRATCH', , `m4_define(`HAS_SCRATCH')
	.global .align 512 .b8 scratch[m4_eval(1024 * 16 * THREADS)];')
	mov.u64 %own_global, scratch;
	mad.lo.u32 %t, %block, THREADS, %thread;
	mad.wide.u32 %own_global, %t, 16, %own_global;
	xor.b64 %other_global, %own_global, 80;')
m4_define(`FIND_OWN', `HAS(`global', `ONCE(`FIND_GLOBAL')')')
m4_define(`TOGETHER', `
	bar.warp.sync -1;')
m4_define(`WIDTH', `HAS(`\.v4', 4, `HAS(`\.v2', 2, 1)')')
m4_define(`LOADED', `HAS(`\.v[24]', `RESULTS(SIZE, WIDTH)', %r`'SIZE()_0)')
m4_define(`STORED', `HAS(`\.v[24]', `WORDS(a, SIZE, WIDTH)', ARG(a))')
m4_define(`STAGE', `ONCE(`DRAW_MORE')
	st.shared.v4.b32 [%own_shared+$2], WORDS($1, 0, 4);')
m4_define(`READ_OWN', `
	ld.shared.v4.b32 RESULTS(0, 4), [%own_shared];FOLD(0, 4)')
m4_define(`IN_TABLE', `
	and.b32 %t, %a1, m4_eval(16 * SAMPLES - 16);
	mad.wide.u32 %address, %t, 1, %operands;')
m4_define(`AROUND', `FIND_OWN
	st.volatile.SPACE.b`'BITS_OF(FROM_END(0)) OWN, ARG(a);$1
	ld.volatile.SPACE.b`'BITS_OF(FROM_END(0)) %r`'SIZE()_0, OWN;FOLD(SIZE, 1)')

A load comes with the store of the same spelling.
FORM(`HAS(`\.nc', `IN_TABLE
	SPELLING LOADED, [%address];', `ONCE(`DRAW_MORE')FIND_OWN
	m4_patsubst(SPELLING, `^ld', `st') OWN, STORED;TOGETHER
	SPELLING LOADED, [%other_`'SPACE];TOGETHER()')FOLD(SIZE, WIDTH)', ld)
FORM(`AROUND(`GIVES(SIZE, OWN, ARG(b)HAS(`cas', `, ARG(c)'))')', atom)
FORM(`AROUND(`
	SPELLING OWN, ARG(b);')', red)
FORM(`IN_TABLE
	SPELLING [%own_shared], [%address], 16;
	cp.async.wait_all;READ_OWN', cp)
m4_define(`MATRICES', `m4_regexp(SPELLING, `\.x\(.\)', `\1')')
FORM(`STAGE(a, 0)TOGETHER
	SPELLING RESULTS(0, MATRICES), [%own_shared];TOGETHER()FOLD(0, MATRICES)', ldmatrix)
FORM(`STAGE(b, 0)TOGETHER
	SPELLING [%own_shared], WORDS(a, 0, MATRICES);TOGETHER()READ_OWN()TOGETHER', stmatrix)

SHARE(two sides, type from the end): how many registers of such a matrix a thread of a warp holds.
m4_define(`SIDE', `m4_regexp(SPELLING, `[.0-9]$1\([0-9]+\)', `\1')')
m4_define(`SHARE', `m4_eval(SIDE($1) * SIDE($2) * BITS_OF(FROM_END($3)) / HAS(`f64', 2048, 1024))')
m4_define(`MULTIPLY', `ONCE(`DRAW_MORE')HAS(`\.sp\.', `
	mov.b32 %u, 0x4e4ee44e;')
	SPELLING RESULTS($1, $4), WORDS(a, $1, $2), WORDS(b, $1, $3),
		WORDS(c, $1, $4)HAS(`\.sp\.', `, %u, 0');FOLD($1, $4)')
FORM(`MULTIPLY(HAS(`f64', d, 0), m4_eval(SHARE(m, k, 2) / HAS(`\.sp\.', 2, 1)), SHARE(k, n, 1),
	SHARE(m, n, 0))', mma)
FORM(`MULTIPLY(0, 8, 8, SHARE(m, n, 0))', wmma)

Four warps multiply 2 KiB of shared memory by as much, and then their registers by the same. The
descriptors have no swizzle, and 128 and 256 bytes between the tiles of 8 x 16 bytes.
m4_define(`STAGE_MATRICES', `
	bar.sync 0;STAGE(a, 0)STAGE(b, 16384)
	fence.proxy.async;
	bar.sync 0;
	and.b32 %t, %thread, -128;
	shr.u32 %u, %room, 4;
	add.u32 %t, %t, %u;
	and.b32 %t, %t, 0x3fff;
	mad.wide.u32 %matrix_a, %t, 1, 0x1000080000;
	add.u64 %matrix_b, %matrix_a, 1024;')
m4_define(`START_SUM', `
	mov.b32 %r0_$1, %c`'m4_eval($1 % 4);')
m4_define(`GROUP_MULTIPLY', `EACH($1, `START_SUM')
	wgmma.fence.sync.aligned;
	SPELLING RESULTS(0, $1),
		$2, %matrix_b, 1`'HAS(`[su]8$', , `, 1, 1')HAS(`f16$', `$3');
	wgmma.commit_group.sync.aligned;
	wgmma.wait_group.sync.aligned 0;FOLD(0, $1)')
m4_define(`GROUP_SHARE', `m4_eval(SHARE(m, n, 2) / 4)')
FORM(`ONCE(`STAGE_MATRICES')GROUP_MULTIPLY(GROUP_SHARE, %matrix_a, `, 0, 0')m4_dnl
GROUP_MULTIPLY(GROUP_SHARE, `WORDS(a, 0, 4)', `, 1')', wgmma)

The rows. A line "// kind:" is a row of screen_kinds[]: see src/measure/screen.h.
m4_define(`SPELL', `m4_ifelse(m4_index(`$1', {), -1, ` $1', `m4_regexp(`$1',
	`^\([^{]*\){\([^|}]*\)\(|?\)\([^}]*\)}\(.*\)',
	`SPELL(`\1\2\5')`'m4_ifelse(`\3', , , `SPELL(`\1{\4}\5')')')')')
m4_define(`SPELL_ALL', `m4_patsubst(m4_patsubst(`$1', `\s*\(\S+\)', `SPELL(`\1')`''), `^ ')')
m4_define(`ONE', `m4_define(`SPELLING', `$1')m4_define(`SIZE', SIZE_OF(FROM_END(0)))m4_dnl
m4_indir(`FORM_'m4_regexp(`$1', `^\w+', `\&'))')
m4_define(`ROW', `m4_undefine(`DID_DRAW_MORE', `DID_FIND_GLOBAL', `DID_STAGE_MATRICES')m4_dnl
// kind: "$1", "screen_`'NAME", TARGET, KINDS, $2, m4_ifelse($4, , 0, 1), "$3"
KIND_`'KINDS:m4_patsubst(`$3', ` ?\(\S+\)', `ONE(`\1')`'')
	bra.uni NEXT;m4_define(`KINDS', m4_incr(KINDS))')
m4_define(`KIND', `ROW($1, $2, SPELL_ALL($3))')
m4_define(`EXACT', `ROW($1, $2, SPELL_ALL($3), exact)')

SCREEN(name, version, compute capability, its suffix) comes before the rows, and END after them.
m4_define(`OPERAND', `
	.reg .b32 %$1<4>, %keep_$1<2>, %set_$1<2>;
	.reg .b64 %$1d, %$1e;
	.reg .b16 %$1h;
	ld.global.v2.b32 {%$1`'1, %$1`'0}, [%address+$2];')
m4_define(`SCREEN', `m4_define(`NAME', `$1')m4_define(`TARGET', `$3, m4_ifelse($4, , 0, 1)')m4_dnl
MODULE($2, sm_$3$4)
.extern .shared .align 128 .b8 room[];
// gpusol: op=helper threads=THREADS
.visible .entry screen_$1(.param .u64 operands, .param .u64 results, .param .u64 seed,
	.param .u64 kind, .param .u64 steps)
.reqntid THREADS
{
	.reg .b32 %thread, %block, %room, %own_shared, %other_shared, %which, %step, %last, %t, %u;
	.reg .b32 %hash, %first, %bits, %count, %salt, %dice, %all, %width, %shift, %length;
	.reg .b32 %r0_<8>;
	.reg .b64 %address, %own_global, %other_global, %matrix_a, %matrix_b, %rd_<4>;
	.reg .b64 %lane, %lanes, %common, %top, %low, %keep, %set;
	.reg .b16 %rh_<4>;
	.reg .pred %p, %odd, %rp_<2>;
	PARAMETER(operands)
	PARAMETER(seed)
	PARAMETER(kind)
	PARAMETER(steps)
	cvt.u32.u64 %which, %kind;
	cvt.u32.u64 %last, %steps;
	cvt.u32.u64 %salt, %seed;
	mov.u32 %thread, %tid.x;
	mov.u32 %block, %ctaid.x;
	mov.u32 %room, room;
	xor.b32 %u, %thread, 5;
	mad.lo.u32 %own_shared, %thread, 16, %room;
	mad.lo.u32 %other_shared, %u, 16, %room;
	and.b32 %t, %thread, m4_decr(SAMPLES);
	mad.wide.u32 %address, %t, 24, %operands;OPERAND(a, 0)OPERAND(b, 8)OPERAND(c, 16)m4_dnl
EACH(2, `START_RAW')
	mad.lo.u32 %count, %thread, 0x85ebca6b, %salt;
	mov.u32 %bits, %thread;
	mov.u32 %hash, 0;
	mov.u32 %first, 0;
	mov.u32 %step, 0;
	bra.uni STEP;')
m4_define(`START_RAW', `
	mov.b32 %keep_a$1, -1;
	mov.b32 %keep_b$1, -1;
	mov.b32 %keep_c$1, -1;
	mov.b32 %set_a$1, 0;
	mov.b32 %set_b$1, 0;
	mov.b32 %set_c$1, 0;')

Raw bits reach every exponent, but hardly ever a zero, an infinity, a tie, a small integer or two
numbers that cancel. So for 16 steps at a time an operand has a shape. In each lane of 8 to 64 bits,
a run at the top is fixed, and so may be one at the bottom. In every float format alike, runs that
start 000, 001, 010 and 011 give numbers near 0, under 2, over 2, and near infinity. Or all three
operands get the same run but for its sign. A quarter of the time all three stay raw. Every other
time 128 threads share a shape, or a sum over a matrix would hardly ever be small or finite.
m4_define(`ROLL', `DRAW(%dice, %salt)DRAW(%dice, %step)')
m4_define(`CHANCE', `
	and.b32 %t, $1, $2;
	setp.eq.u32 %p, %t, 0;')
m4_define(`RUN_LENGTH', `
	shr.u32 %t, %dice, $1;
	sub.u32 %u, %width, 1;
	and.b32 %u, %u, %t;')
m4_define(`SHAPE', `ROLL
	mov.b64 %set, {%dice, %dice};
	shl.b64 %top, %set, 2;
	shr.s64 %top, %top, 63;
	and.b64 %top, %top, 0x3fffffffffffffff;
	and.b64 %low, %set, 0x4000000000000000;
	or.b64 %top, %top, %low;CHANCE(%all, 0x300)
	selp.b64 %top, %common, %top, %p;
	and.b64 %set, %set, 0x8000000000000000;
	xor.b64 %set, %set, %top;
	sub.u32 %t, 64, %width;
	shr.u64 %set, %set, %t;RUN_LENGTH(22)
	add.u32 %u, %u, 1;CHANCE(%dice, 0x300000)
	selp.u32 %u, 0, %u, %p;
	shr.u64 %keep, %lane, %u;
	not.b64 %top, %keep;
	and.b64 %set, %set, %top;RUN_LENGTH(14)CHANCE(%dice, 0x2000)
	selp.u32 %u, 0, %u, %p;
	shl.b64 %low, %lane, %u;
	and.b64 %low, %low, %keep;
	xor.b64 %top, %keep, %low;CHANCE(%dice, 0x1800)
	@%p or.b64 %set, %set, %top;
	mul.lo.u64 %keep, %low, %lanes;
	mul.lo.u64 %set, %set, %lanes;CHANCE(%all, 0xc00)
	selp.b64 %keep, -1, %keep, %p;
	selp.b64 %set, 0, %set, %p;
	mov.b64 {%keep_$1`'1, %keep_$1`'0}, %keep;
	mov.b64 {%set_$1`'1, %set_$1`'0}, %set;')
m4_define(`REPEAT_LANE', `
	setp.le.u32 %p, %width, m4_eval(8 << $1);
	@%p mul.lo.u64 %lanes, %lanes, m4_ifelse($1, 0, 0x101, $1, 1, 0x10001, 0x100000001);')
m4_define(`VIEWS', `
	mov.b64 %$1d, {%$1`'1, %$1`'0};
	mov.b32 {%rh_0, %$1h}, %$1`'0;')
m4_define(`LABEL', `KIND_$1')
m4_define(`ADD_UP', `STIR($1, %thread)STIR($1, %thread)
	mul.lo.u32 $1, $1, %u;
	red.shared.add.u32 [%room+$2], $1;')
m4_define(`END', `NEXT:CHANCE(%step, 15)
	@!%p bra.uni OPERANDS;
	setp.eq.u32 %p, %step, 0;
	selp.u32 %first, %hash, %first, %p;
	selp.u32 %hash, 0, %hash, %p;
	setp.ge.u32 %p, %step, %last;
	@%p bra.uni DONE;CHANCE(%step, 16)
	or.b32 %dice, %thread, 127;
	selp.u32 %dice, %thread, %dice, %p;ROLL
	mov.u32 %all, %dice;ROLL
	mov.b64 %common, {%all, %dice};
	shr.u32 %t, %all, 30;
	shl.b32 %width, 8, %t;
	sub.u32 %t, 64, %width;
	shr.u64 %lane, -1, %t;
	mov.u64 %lanes, 1;EACH(3, `REPEAT_LANE')SHAPE(a)SHAPE(b)SHAPE(c)
OPERANDS:
	add.u32 %step, %step, 1;
	add.u32 %count, %count, 0x9e3779b9;m4_dnl
DRAW_WORD(a, 1)DRAW_WORD(b, 1)DRAW_WORD(c, 1)DRAW_WORD(a, 0)DRAW_WORD(b, 0)DRAW_WORD(c, 0)
STEP:VIEWS(a)VIEWS(b)VIEWS(c)
	shr.u32 %shift, %b0, 26;
	shr.u32 %length, %b1, 27;
	setp.lt.s32 %odd, %c0, 0;
	kinds: .branchtargets LIST(`LABEL', KINDS);
	brx.idx.uni %which, kinds;
DONE:
	bar.sync 0;
	st.shared.u64 [%room], 0;
	bar.sync 0;
	mad.lo.u32 %u, %thread, 2, 1;ADD_UP(%hash, 0)ADD_UP(%first, 4)
	bar.sync 0;
	setp.ne.u32 %p, %thread, 0;
	@%p ret;
	PARAMETER(results)
	mad.wide.u32 %address, %block, 32, %results;
	ld.shared.u64 %rd_0, [%room];
	mov.u32 %t, %smid;
	cvt.u64.u32 %rd_1, %t;
	st.global.u64 [%address], %rd_0;
	st.global.u64 [%address+24], %rd_1;
	ret;
}')
m4_divert(0)m4_dnl
