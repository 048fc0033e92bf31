m4_include(`common.m4')m4_include(`screen.m4')m4_dnl
SCREEN(sm70, 6.3, 70)
KIND(dp4a, 1, dp4a.{u32|s32}.{u32|s32})
KIND(dp2a, 1, dp2a.{lo|hi}.{u32|s32}.{u32|s32})
KIND(match, 16, match.{any|all}.sync.b32)
KIND(wmma.f16, 4, wmma.mma.sync.aligned.row.col.m16n16k16.{f32.f32|f16.f16})
END
