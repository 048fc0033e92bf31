m4_include(`common.m4')m4_dnl
MODULE(6.0, sm_60)

// The kernel of a job in "gpusol streams". It inverts every bit of a range that starts on 16 bytes,
// and then keeps its place on the SM until "nanoseconds" have passed since it started. A grid that
// just fills the GPU therefore takes that long on any card, and keeps other kernels out meanwhile.
// gpusol: op=helper
.visible .entry invert_and_hold(.param .u64 data, .param .u64 bytes, .param .u64 nanoseconds)
{
	.reg .u64 %start, %now, %whole, %grid, %address, %low, %high;
	.reg .u32 %blocks, %byte;
	.reg .pred %done, %early;
	mov.u64 %start, %globaltimer;
	PARAMETER(data)
	PARAMETER(bytes)
	PARAMETER(nanoseconds)
	FIRST_OFFSET(16, 1)
	mov.u32 %blocks, %nctaid.x;
	cvt.u64.u32 %grid, %blocks;
	and.b64 %whole, %bytes, -16;
WORDS:
	setp.ge.u64 %done, %at, %whole;
	@%done bra TAIL;
	add.u64 %address, %data, %at;
	ld.global.v2.u64 {%low, %high}, [%address];
	not.b64 %low, %low;
	not.b64 %high, %high;
	st.global.v2.u64 [%address], {%low, %high};
	mad.lo.u64 %at, %grid, %step, %at;
	bra WORDS;
	// Only the thread whose turn falls on the ragged end is still inside the range.
TAIL:
	setp.ge.u64 %done, %at, %bytes;
	@%done bra HOLD;
	add.u64 %address, %data, %at;
	ld.global.u8 %byte, [%address];
	not.b32 %byte, %byte;
	st.global.u8 [%address], %byte;
	add.u64 %at, %at, 1;
	bra TAIL;
	// One thread watches the clock, and the others wait for it without using the SM.
HOLD:
	mov.u64 %now, %globaltimer;
	sub.u64 %now, %now, %start;
	setp.lt.u64 %early, %now, %nanoseconds;
	setp.eq.and.u32 %early, %thread, 0, %early;
	@%early bra HOLD;
	bar.sync 0;
	ret;
}
