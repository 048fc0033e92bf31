m4_include(`common.m4')m4_include(`screen.m4')m4_dnl
SCREEN(sm75, 7.0, 75)
KIND(tanh, 1, tanh.approx.{f32|f16|f16x2})
KIND(ex2.f16, 1, ex2.approx.f16{|x2})
KIND(cvt.pack, 1, cvt.pack.sat.{s16|u16}.s32 cvt.pack.sat.{s8|u8}.s32.b32)
KIND(ldmatrix, 4, ldmatrix.sync.aligned.m8n8.{x1|x2|x4}{|.trans}.shared.b16)
KIND(mma.k8.f16, 2, mma.sync.aligned.m16n8k8.row.col.{f32.f16.f16.f32|f16.f16.f16.f16})
KIND(mma.m8.s8, 2, mma.sync.aligned.m8n8k16.row.col.s32.{s8.s8|u8.u8}.s32)
END
