
// The pointer chase, which measures latency. Each 128-byte line of a buffer holds the number of
// the next: line i leads to (i * multiplier + 1) mod lines. With lines a power of two and a
// multiplier of 4n + 1, that is one cycle through all of them.

// gpusol: op=helper
.visible .entry chase_link(.param .u64 chain, .param .u64 lines, .param .u64 multiplier)
{
	.reg .u64 %next;
	.reg .pred %outside;
	PARAMETER(chain)
	PARAMETER(lines)
	PARAMETER(multiplier)
	FIRST_OFFSET(1, 1)
	setp.ge.u64 %outside, %at, %lines;
	@%outside ret;
	mad.lo.u64 %next, %at, %multiplier, 1;
	sub.u64 %lines, %lines, 1;
	and.b64 %next, %next, %lines;
	mad.lo.u64 %chain, %at, 128, %chain;
	st.global.u64 [%chain], %next;
	ret;
}

// One thread makes "hops" dependent loads, from the line in *cursor, and leaves the last there.
// The mask keeps a corrupt link inside the chain; the host then finds the cursor wrong.
// gpusol: op=helper
.visible .entry chase(.param .u64 chain, .param .u64 lines, .param .u64 hops, .param .u64 cursor)
{
	.reg .u64 %line, %address;
	.reg .pred %more;
	PARAMETER(chain)
	PARAMETER(lines)
	PARAMETER(hops)
	PARAMETER(cursor)
	sub.u64 %lines, %lines, 1;
	ld.global.u64 %line, [%cursor];
HOP:
	and.b64 %line, %line, %lines;
	mad.lo.u64 %address, %line, 128, %chain;
	ld.volatile.global.u64 %line, [%address];
	sub.u64 %hops, %hops, 1;
	setp.ne.u64 %more, %hops, 0;
	@%more bra HOP;
	st.global.u64 [%cursor], %line;
	ret;
}
