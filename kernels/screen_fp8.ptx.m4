m4_include(`common.m4')m4_include(`screen.m4')m4_dnl
SCREEN(fp8, 8.4, 89)
KIND(mma.e4m3, 2, mma.sync.aligned.m16n8k32.row.col.f32.e4m3.{e4m3|e5m2}.f32)
KIND(mma.e5m2, 2, mma.sync.aligned.m16n8k32.row.col.f32.e5m2.{e4m3|e5m2}.f32)
END
