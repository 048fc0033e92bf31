m4_divert(-1)
Bulk copies in which the whole GPU first reads and then writes.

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

BEGIN(name): declares the registers, and starts the epoch of that kernel now. Whatever an earlier
launch left there is in the past.
m4_define(`BEGIN', `.reg .u32 %block, %blocks, %size;
	.reg .u64 %place, %at, %rest, %epoch, %now, %due, %wait, %late, %glance;
	.reg .pred %leader, %early, %slips, %last;
	PARAMETER(dst)
	PARAMETER(src)
	PARAMETER(bytes)
	PARAMETER(peak_ns)
	mov.u64 %epoch, %globaltimer;
	mov.u32 %block, %ctaid.x;
	mov.u32 %blocks, %nctaid.x;
	setp.eq.u32 %leader, %block, 0;
	@%leader red.relaxed.gpu.global.max.u64 [$1_epoch], %epoch;')

TIMETABLE(block, blocks): sets %load and %store to the moments of that block in the first round.
m4_define(`TIMETABLE', `.reg .b64 %first_out;
	shl.b32 %size, $1, 10;
	div.u32 %size, %size, $2;
	cvt.u64.u32 %place, %size;
	TIME(round, ROUND)
	TIME(horizon, m4_eval(2 * ROUND))
	TIME(patience, PATIENCE)
	TIME(notice, NOTICE)
	TIME(stores, STORES_START)
	SHARE(load, LOADS_LAST)
	SHARE(store, STORES_LAST)
	add.u64 %store, %store, %stores;
	KEEP_POLICY
	createpolicy.fractional.L2::evict_first.b64 %first_out, 1.0;')

m4_define(`GLANCE', `sub.u64 %glance, %load, %notice;
	AWAIT(BEFORE_GLANCE, %glance)
	ld.relaxed.gpu.global.u64 %epoch, [$1_epoch];')

ON_TIME(name, chunk, space, parity): copies the chunk that lies %at bytes into %bytes. The %last round
may be short, so its stores do not wait.
m4_define(`ON_TIME', `sub.u64 %rest, %bytes, %at;
	min.u64 %rest, %rest, $2;
	cvt.u32.u64 %size, %rest;
	AWAIT(BEFORE_LOAD, %load)
	CHUNK_LOAD($3, $4)

	mov.u64 %now, %globaltimer;
	sub.u64 %late, %now, %due;
	sub.u64 %late, %late, %patience;
	setp.gt.s64 %slips, %late, 0;
	mul.lo.u64 %late, %late, SLIP;
	shr.u64 %late, %late, 10;
	add.u64 %late, %late, %epoch;
	@%slips red.relaxed.gpu.global.max.u64 [$1_epoch], %late;

	@%last bra PUT;
	AWAIT(BEFORE_STORE, %store)
PUT:
	CHUNK_STORE(%first_out)')

PACED(name, chunk, space): the blocks stay resident, and copy a chunk in each round.
m4_define(`PACED', `
.global .align 8 .u64 $1_epoch;

// gpusol: op=copy layout=paced access=16 unroll=m4_eval($2 / 16) align=16 threads=1
.visible .entry $1(.param .u64 dst, .param .u64 src, .param .u64 bytes, .param .u64 peak_ns)
{
	.reg .u32 %parity;
	.reg .u64 %step;
	.reg .pred %idle, %more;
	BEGIN($1)
	mul.wide.u32 %at, %block, $2;
	mul.wide.u32 %step, %blocks, $2;
	setp.ge.u64 %idle, %at, %bytes;
	@%idle ret;
	add.u64 %src, %src, %at;
	add.u64 %dst, %dst, %at;
	TIMETABLE(%block, %blocks)
	CHUNK($2)
	mov.u32 %parity, 0;

	// %bytes is what is left from the start of the round.
NEXT:
	setp.le.u64 %last, %bytes, %step;
	ON_TIME($1, $2, $3, %parity)
	xor.b32 %parity, %parity, 1;
	sub.u64 %bytes, %bytes, %step;
	setp.gt.s64 %more, %bytes, %at;
	@!%more ret;
	add.u64 %src, %src, %step;
	add.u64 %dst, %dst, %step;
	add.u64 %load, %load, %round;
	add.u64 %store, %store, %round;
	GLANCE($1)
	bra NEXT;
}')

PACED_ONCE(name, chunk), for libgpusol: each block copies one chunk and ends, so other kernels get
their turn. A round has "resident" blocks. Those from "pinning" on unpin, as PIN in library.m4 does.
m4_define(`PACED_ONCE', `
.global .align 8 .u64 $1_epoch;

// gpusol: op=helper threads=1
.visible .entry $1(.param .u64 dst, .param .u64 src, .param .u64 bytes, .param .u64 peak_ns,
	.param .u64 resident, .param .u64 pinning)
{
	.reg .u32 %resident, %pinning, %rounds, %seat;
	.reg .u64 %line, %end;
	.reg .pred %first, %pins, %more;
	BEGIN($1)
	ld.param.u32 %resident, [resident];
	ld.param.u32 %pinning, [pinning];
	mad.wide.u32 %src, %block, $2, %src;
	mad.wide.u32 %dst, %block, $2, %dst;
	mul.wide.u32 %at, %block, $2;
	div.u32 %rounds, %block, %resident;
	rem.u32 %seat, %block, %resident;
	TIMETABLE(%seat, %resident)
	CHUNK($2)
	cvt.u64.u32 %rest, %rounds;
	mad.lo.u64 %load, %rest, %round, %load;
	mad.lo.u64 %store, %rest, %round, %store;
	mad.lo.u32 %seat, %rounds, %resident, %resident;
	setp.ge.u32 %last, %seat, %blocks;
	setp.lt.u32 %pins, %block, %pinning;
	@!%pins createpolicy.fractional.L2::evict_unchanged.b64 %policy, 1.0;
	setp.eq.u32 %first, %rounds, 0;
	@%first bra COPY_IT;
	ld.relaxed.gpu.global.u64 %epoch, [$1_epoch];
	GLANCE($1)
COPY_IT:
	ON_TIME($1, $2, cluster, 0)
	@%pins ret;
	sub.u32 %seat, %blocks, %pinning;
	mul.wide.u32 %line, %seat, $2;
	sub.u64 %line, %src, %line;
	and.b64 %line, %line, -128;
	add.u64 %end, %line, $2;
LINE:
	applypriority.global.L2::evict_normal [%line], 128;
	add.u64 %line, %line, 128;
	setp.lt.u64 %more, %line, %end;
	@%more bra LINE;
	ret;
}')
m4_divert(0)m4_dnl
