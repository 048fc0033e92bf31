m4_include(`common.m4')m4_include(`screen.m4')m4_dnl
SCREEN(sm80, 7.2, 80)
EXACT(fma.bf16, 1, fma.rn{|.relu}.bf16{|x2} {abs|neg}.bf16{|x2})
EXACT(min+max.f16, 1, {min|max}{|.NaN}.f16{|x2} {abs|fma.rn.relu}.f16{|x2})
EXACT(min+max.bf16, 1, {min|max}{|.NaN}.bf16{|x2})
KIND(min+max.NaN.f32, 1, {min|max}.NaN.f32)
EXACT(cvt.bf16, 1, cvt.{rn|rz|rn.relu}.bf16{|x2}.f32 cvt.f32.bf16)
EXACT(cvt.f16x2, 1, cvt.{rn|rz|rn.relu}.f16x2.f32 cvt.rn.relu.f16.f32)
KIND(cvt.rna.tf32, 1, cvt.rna.tf32.f32)
KIND(redux, 2, redux.sync.{add|min|max}.{u32|s32} redux.sync.{and|or|xor}.b32)
KIND(cp.async, 16, cp.async.{ca|cg}.shared.global)
KIND(mma.f16, 1, mma.sync.aligned.m16n8k16.row.col.{f32.f16.f16.f32|f16.f16.f16.f16})
KIND(mma.bf16, 1, mma.sync.aligned.m16n8{k8|k16}.row.col.f32.bf16.bf16.f32)
KIND(mma.tf32, 1, mma.sync.aligned.m16n8{k4|k8}.row.col.f32.tf32.tf32.f32)
KIND(mma.f64, 1, mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64)
KIND(mma.s8, 2, mma.sync.aligned.m16n8k32.row.col.s32.{s8|u8}.{s8|u8}.s32
	mma.sync.aligned.m16n8k16.row.col.s32.{s8.s8|u8.u8}.s32
	mma.sync.aligned.m16n8k32.row.col.satfinite.s32.s8.s8.s32)
KIND(mma.s4, 8, mma.sync.aligned.m16n8k64.row.col.s32.{s4.s4|u4.u4}.s32)
KIND(mma.sp, 4, mma.sp.sync.aligned.m16n8k32.row.col.f32.{f16.f16|bf16.bf16}.f32
	mma.sp.sync.aligned.m16n8k64.row.col.s32.s8.s8.s32)
END
