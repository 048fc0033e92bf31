m4_divert(-1)
The kernel of libgpusol for lists that cross the host's link. It copies as library_list.m4 does.

"slices" CTAs, each of which fills an SM, share all of the list. A read of the list takes nearly as
long as a piece, so a CTA keeps numbered groups in a table in shared memory. Its first warps fill one
slot of the next table each, and then read their groups for the one after that.
m4_define(`HOST_THREADS', 1024)
m4_define(`SLOT_BYTES', 1040)
m4_define(`TABLE_SLOTS', 15)
m4_define(`TABLE_BYTES', m4_eval(TABLE_SLOTS * SLOT_BYTES))

If all warps met between two tables, the link would idle for 2.5 us. So there are three tables, and
on sm_90 a warp waits only until all have started on the table before.
m4_define(`INIT_BARRIER', `ON_SM90(`
	.shared .align 8 .b64 filled;
	.reg .b64 %phase;
	setp.eq.u32 %test, %thread, 0;
	@%test mbarrier.init.shared.b64 [filled], HOST_THREADS;
	bar.sync 0;')')
m4_define(`ARRIVE', `ON_SM90(`
	mbarrier.arrive.shared.b64 %phase, [filled];')')
m4_define(`AWAIT_ALL', `ON_SM90(`
	mbarrier.try_wait.shared.b64 %test, [filled], %phase;
	vote.sync.all.pred %test, %test, -1;
	@!%test bra.uni $1;', `
	bar.sync 0;')')

PIECE_QUARTERS: eight lanes move each strip of a whole piece. Two SMs have few loads in flight, so the
time between two pieces counts, and this finds all four strips at once.
m4_define(`VOTE_STRIP', `
	mad.lo.u64 %index, %piece, 4, $1;VOTE(%narrow)
	setp.ge.u32 %test, %lane, m4_eval($1 * 8);
	@%test mov.b32 %owner, %narrow;')
m4_define(`PIECE_QUARTERS', `m4_define(`STRIDE', 128)EACH(4, `BLANK')
	mov.b32 %owner, 0;EACH(4, `VOTE_STRIP')
	shr.u32 %narrow, %lane, 3;
	shl.b64 %index, %piece, 2;
	mad.wide.u32 %index, %narrow, 1, %index;FIND(512)
	and.b32 %narrow, %lane, 7;
	mad.wide.u32 %offset, %narrow, 16, %offset;
	setp.ge.s64 %valid, %offset, 0;
	sub.u64 %wide, %length, %offset;
	min.s64 %wide, %wide, 512;
	cvt.u32.u64 %room, %wide;
	add.u64 %base, %from, %offset;EACH(4, `LOAD_WORD')PAUSE
	add.u64 %base, %to, %offset;EACH(4, `STORE_WORD')')

A slot has 32 bytes for each lane, and then the pieces of its group and whether that is whole.
m4_define(`FILL_SLOT', `
	mov.u64 %own_to, %next_to;
	mov.u64 %own_from, %next_from;
	mov.u64 %own_length, %next_length;NUMBER
	mad.lo.u32 %slot, %warp, SLOT_BYTES, %filling;
	mad.lo.u32 %narrow, %lane, 16, %slot;
	st.shared.v2.u64 [%narrow], {%own_start, %own_length};
	st.shared.v2.u64 [%narrow+512], {%own_to, %own_from};
	selp.u64 %wide, 1, 0, %whole;
	setp.eq.u32 %test, %lane, 0;
	@%test st.shared.v2.u64 [%slot+1024], {%total, %wide};')
m4_define(`COPY_SLOT', `
	ld.shared.v2.u64 {%total, %wide}, [%slot+1024];
	setp.ge.u64 %test, %piece, %total;
	vote.sync.all.pred %test, %test, -1;
	@%test bra.uni COPIED;
	setp.ne.u64 %whole, %wide, 0;
	mad.lo.u32 %narrow, %lane, 16, %slot;
	ld.shared.v2.u64 {%own_start, %own_length}, [%narrow];
	ld.shared.v2.u64 {%own_to, %own_from}, [%narrow+512];PIECES(host, QUARTERS)
	sub.u64 %piece, %piece, %total;')

%listed counts the entries before the table that is being filled.
m4_define(`HOST_LIST', `LIST_ENTRY($1, HOST_THREADS, 64, 128)
	.shared .align 16 .b8 tables[m4_eval(3 * TABLE_BYTES)];
	.reg .b32 %tables, %filling, %slot, %end;
	.reg .b64 %listed, %next_to, %next_from, %next_length;
	.reg .pred %fills;
	mad.lo.u32 %narrow, %block, m4_eval(HOST_THREADS / 32), %warp;
	cvt.u64.u32 %piece, %narrow;
	mov.u32 %tables, tables;
	mov.u32 %filling, %tables;
	mov.u32 %end, 0;
	mov.u64 %listed, 0;
	mov.u64 %next_to, 0;
	mov.u64 %next_from, 0;
	setp.lt.u32 %fills, %warp, TABLE_SLOTS;
	cvt.u64.u32 %entry, %thread;
	selp.u64 %entry, %entry, %count, %fills;READ_ENTRY(next)INIT_BARRIER
TABLE:
	@!%fills bra.uni FILLED;FILL_SLOT
FILLED:ARRIVE
	add.u64 %entry, %listed, m4_eval(32 * TABLE_SLOTS);
	mad.wide.u32 %entry, %thread, 1, %entry;
	selp.u64 %entry, %entry, %count, %fills;READ_ENTRY(next)
	setp.eq.u32 %test, %end, 0;
	@%test bra.uni WAIT;
	sub.u32 %slot, %end, TABLE_BYTES;
SLOT:
	.pragma "nounroll";COPY_SLOT
	add.u32 %slot, %slot, SLOT_BYTES;
	setp.lt.u32 %test, %slot, %end;
	@%test bra.uni SLOT;
	setp.ge.u64 %test, %listed, %count;
	@%test ret;
WAIT:AWAIT_ALL(WAIT)
	add.u64 %listed, %listed, m4_eval(32 * TABLE_SLOTS);
	add.u32 %end, %filling, TABLE_BYTES;
	add.u32 %narrow, %tables, m4_eval(3 * TABLE_BYTES);
	setp.eq.u32 %test, %end, %narrow;
	selp.u32 %filling, %tables, %end, %test;
	bra.uni TABLE;
}')
m4_divert(0)m4_dnl
