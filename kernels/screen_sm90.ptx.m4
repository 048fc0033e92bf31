m4_include(`common.m4')m4_include(`screen.m4')m4_dnl
SCREEN(sm90, 8.0, 90)
EXACT(add.bf16, 1, {add|sub}{|.rn}.bf16{|x2})
EXACT(mul.bf16, 1, mul{|.rn}.bf16{|x2})
KIND(ex2+tanh.bf16, 1, {ex2.approx.ftz|tanh.approx}.bf16{|x2})
KIND(setp.bf16, 1, setp.{eq|neu|lt|le|gt|ge}.bf16{|x2} set.{eq|lt|gt}.bf16x2.bf16x2)
KIND(cvt.bf16.other, 1, cvt.rn.bf16.{f16|f64|s32|u32} cvt.{rn.f16|f64|rni.s32|rzi.s32}.bf16)
KIND(cvt.tf32, 1, cvt.{rn|rz}.tf32.f32)
KIND(int16x2, 1, {add|min|max}.{s16x2|u16x2} {min|max}.relu.{s32|s16x2})
KIND(atom.16bit, 16, {atom|red}.global.add.noftz.{f16|bf16|bf16x2})
KIND(stmatrix, 8, stmatrix.sync.aligned.m8n8.{x1|x2|x4}{|.trans}.shared.b16)
KIND(movmatrix, 1, movmatrix.sync.aligned.m8n8.trans.b16)
KIND(mma.m16.f64, 8, mma.sync.aligned.m16n8{k4|k8|k16}.row.col.f64.f64.f64.f64)
END
