m4_include(`common.m4')m4_include(`list.m4')m4_dnl
MODULE(6.0, sm_60)

// Copies one list and ends.
// gpusol: op=helper threads=256
.visible .entry list(LIST_PARAMETERS,
	.param .u64 dst, .param .u64 src)
.maxntid 256, 1, 1
{
	LIST_SETUP
	PARAMETER(dst)
	PARAMETER(src)
	SERVE(ld)
	ret;
}

// Copies a list each time that the host asks; src/measure/mailbox.h has the protocol. Only CTA 0
// polls the host. It repeats each order in the relay, in device memory, where the others poll.
// Unless "staging" is 0, it first carries the list over to there.
// It ends after "patience" nanoseconds without an order, and the others at the latest after twice
// that. All of the grid must fit on the GPU at once.
// gpusol: op=helper threads=256
.visible .entry resident(LIST_PARAMETERS,
	.param .u64 mailbox, .param .u64 relay, .param .u64 patience, .param .u64 staging)
.maxntid 256, 1, 1
.minnctapersm 2
{
	.shared .align 16 .b8 order[16];
	.reg .u64 %dst, %src, %watched, %turn, %tag, %now, %deadline, %posted;
	.reg .u32 %last, %arrived;
	.reg .pred %first, %leads, %speaks, %alone, %repeats, %stages, %stop;
	LIST_SETUP
	PARAMETER(mailbox)
	PARAMETER(relay)
	PARAMETER(patience)
	setp.eq.u32 %first, %thread, 0;
	setp.eq.u32 %leads, %cta, 0;
	setp.eq.u32 %alone, %ctas, 1;
	and.pred %speaks, %first, %leads;
	sub.u32 %last, %ctas, 1;
	selp.u64 %watched, %mailbox, %relay, %leads;
	@!%leads shl.b64 %patience, %patience, 1;
	setp.ne.and.u32 %repeats, %ctas, 1, %speaks;
	PARAMETER(staging)
	mov.u64 %posted, %entries;
	setp.ne.u64 %stages, %staging, 0;
	@%stages mov.u64 %entries, %staging;
	and.pred %stages, %stages, %leads;
	mov.u64 %turn, 0;
	@%speaks st.volatile.global.u64 [%mailbox+136], 1;
WAIT:
	setp.eq.u64 %test, %turn, 254;
	selp.u64 %turn, 0, %turn, %test;
	add.u64 %turn, %turn, 1;
	@!%first bra TOLD;
	mov.u64 %deadline, %globaltimer;
	add.u64 %deadline, %deadline, %patience;
POLL:
	ld.volatile.global.v2.u64 {%dst, %src}, [%watched];
	and.b64 %tag, %dst, 255;
	setp.eq.u64 %test, %tag, 255;
	@%test bra HEARD;
	setp.eq.u64 %test, %tag, %turn;
	and.b64 %tag, %src, 255;
	setp.eq.and.u64 %test, %tag, %turn, %test;
	@%test bra HEARD;
	mov.u64 %now, %globaltimer;
	setp.lt.u64 %test, %now, %deadline;
	@%test bra POLL;
	mov.u64 %dst, 255;
HEARD:
	st.shared.v2.u64 [order], {%dst, %src};
TOLD:
	bar.sync 0;
	ld.shared.v2.u64 {%dst, %src}, [order];
	and.b64 %tag, %dst, 255;
	setp.eq.u64 %stop, %tag, 255;
	@!%stages bra STAGED;
	@%stop bra STAGED;
	cvt.u64.u32 %entry, %thread;
CARRY:
	setp.ge.u64 %test, %entry, %count;
	@%test bra CARRIED;
	mad.lo.u64 %from_at, %entry, 16, %posted;
	mad.lo.u64 %to_at, %entry, 16, %staging;
	ld.volatile.global.v2.u64 {%to, %from}, [%from_at];
	st.volatile.global.v2.u64 [%to_at], {%to, %from};
	add.u64 %entry, %entry, 256;
	bra CARRY;
CARRIED:
	bar.sync 0;
	@%first membar.gl;
STAGED:
	@%repeats st.volatile.global.v2.u64 [%relay], {%dst, %src};
	@%stop bra LEAVE;
	shr.u64 %dst, %dst, 8;
	shr.u64 %src, %src, 8;
	SERVE(ld.volatile)
	@!%first bra WAIT;
	// The data must be visible to all before the answer is. The last CTA to finish gives it.
	@%alone bra ANSWER;
	membar.gl;
	atom.global.inc.u32 %arrived, [%relay+128], %last;
	setp.ne.u32 %test, %arrived, %last;
	@%test bra WAIT;
ANSWER:
	membar.sys;
	st.volatile.global.u64 [%mailbox+128], %turn;
	bra WAIT;
LEAVE:
	@%speaks st.volatile.global.u64 [%mailbox+136], 2;
	ret;
}
