m4_divert(-1)
PACED(name, chunk, space): a bulk copy in which the whole GPU first reads and then writes.

DRAM loses time whenever it turns between reads and writes. So the resident blocks copy in rounds:
all fill their chunks, 27 MiB on an H100, and then all store them. A barrier between the halves
would leave the memory idle for longer than that saves. Instead every block has its own moments in
the round, in address order, and keeps them by the global timer.

The timetable is a little too fast to be kept. A block whose load is late moves the epoch, from
which all blocks count, so the memory sets the rate, and the halves stay apart after the pause that
it takes every 100 us. No block waits for another: the timetable can change the rate, but not the
data.

Loads push dirty lines out of L2, so the first half is never reads alone, and the first stores only
refill L2. This wins nearly two points on an H100. It loses on an H200, whose memory idles during
that refill, because its L2 takes stores no faster than its memory does.

Times are in 1024ths of a round at the peak. The rate is flat for some way around each.
m4_define(`ROUND', 1075)
m4_define(`LOADS_LAST', 620)
m4_define(`STORES_START', 597)
m4_define(`STORES_LAST', 466)
A load may take this long. The epoch moves by 1024ths of the excess, since one load can be unlucky.
m4_define(`PATIENCE', 262)
m4_define(`SLIP', 352)
The epoch is read this long before a load: late enough to be fresh, early enough to arrive.
m4_define(`NOTICE', 154)

TIME(name, time): declares %name, in nanoseconds.
m4_define(`TIME', `.reg .u64 %$1;
	mul.lo.u64 %$1, %peak_ns, $2;
	shr.u64 %$1, %$1, 10;')

SHARE(name, time): the same, scaled by the %place of this block in the grid, also in 1024ths.
m4_define(`SHARE', `TIME($1, $2)
	mul.lo.u64 %$1, %$1, %place;
	shr.u64 %$1, %$1, 10;')

AWAIT(label, moment): spins until then. A moment beyond the horizon is from the epoch of a launch on
another stream, and is ignored.
m4_define(`AWAIT', `add.u64 %due, %epoch, $2;
$1:
	mov.u64 %now, %globaltimer;
	sub.u64 %wait, %due, %now;
	setp.lt.u64 %early, %wait, %horizon;
	@%early bra $1;')

m4_define(`PACED', `
.global .align 8 .u64 $1_epoch;

// gpusol: op=copy layout=paced access=16 unroll=m4_eval($2 / 16) align=16 threads=1
.visible .entry $1(.param .u64 dst, .param .u64 src, .param .u64 bytes, .param .u64 peak_ns)
{
	.reg .u32 %block, %blocks, %size, %parity;
	.reg .u64 %place, %at, %step, %rest, %epoch, %now, %due, %wait, %late, %glance;
	.reg .b64 %first_out;
	.reg .pred %leader, %idle, %early, %slips, %last, %more;
	PARAMETER(dst)
	PARAMETER(src)
	PARAMETER(bytes)
	PARAMETER(peak_ns)
	mov.u64 %epoch, %globaltimer;
	mov.u32 %block, %ctaid.x;
	mov.u32 %blocks, %nctaid.x;
	// Whatever an earlier launch left there is in the past.
	setp.eq.u32 %leader, %block, 0;
	@%leader red.relaxed.gpu.global.max.u64 [$1_epoch], %epoch;

	mul.wide.u32 %at, %block, $2;
	mul.wide.u32 %step, %blocks, $2;
	setp.ge.u64 %idle, %at, %bytes;
	@%idle ret;
	add.u64 %src, %src, %at;
	add.u64 %dst, %dst, %at;
	shl.b32 %block, %block, 10;
	div.u32 %block, %block, %blocks;
	cvt.u64.u32 %place, %block;
	TIME(round, ROUND)
	TIME(horizon, m4_eval(2 * ROUND))
	TIME(patience, PATIENCE)
	TIME(notice, NOTICE)
	TIME(stores, STORES_START)
	SHARE(load, LOADS_LAST)
	SHARE(store, STORES_LAST)
	add.u64 %store, %store, %stores;
	KEEP_POLICY
	createpolicy.fractional.L2::evict_first.b64 %first_out, 1.0;
	CHUNK($2)
	mov.u32 %parity, 0;

	// %bytes is what is left from the start of the round.
NEXT:
	sub.u64 %rest, %bytes, %at;
	min.u64 %rest, %rest, $2;
	cvt.u32.u64 %size, %rest;
	AWAIT(BEFORE_LOAD, %load)
	CHUNK_LOAD($3, %parity)
	xor.b32 %parity, %parity, 1;

	mov.u64 %now, %globaltimer;
	sub.u64 %late, %now, %due;
	sub.u64 %late, %late, %patience;
	setp.gt.s64 %slips, %late, 0;
	mul.lo.u64 %late, %late, SLIP;
	shr.u64 %late, %late, 10;
	add.u64 %late, %late, %epoch;
	@%slips red.relaxed.gpu.global.max.u64 [$1_epoch], %late;

	// The last round may be short, so its stores do not wait.
	setp.le.u64 %last, %bytes, %step;
	@%last bra PUT;
	AWAIT(BEFORE_STORE, %store)
PUT:
	CHUNK_STORE(%first_out)

	sub.u64 %bytes, %bytes, %step;
	setp.gt.s64 %more, %bytes, %at;
	@!%more ret;
	add.u64 %src, %src, %step;
	add.u64 %dst, %dst, %step;
	add.u64 %load, %load, %round;
	add.u64 %store, %store, %round;
	sub.u64 %glance, %load, %notice;
	AWAIT(BEFORE_GLANCE, %glance)
	ld.relaxed.gpu.global.u64 %epoch, [$1_epoch];
	bra NEXT;
}')
m4_divert(0)m4_dnl
