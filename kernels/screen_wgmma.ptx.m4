m4_include(`common.m4')m4_include(`screen.m4')m4_dnl
SCREEN(wgmma, 8.0, 90, a)
KIND(wgmma.f16, 4, wgmma.mma_async.sync.aligned.m64n16k16.{f32|f16}.f16.f16)
KIND(wgmma.bf16, 2, wgmma.mma_async.sync.aligned.m64n16k16.f32.bf16.bf16)
KIND(wgmma.tf32, 2, wgmma.mma_async.sync.aligned.m64n16k8.f32.tf32.tf32)
KIND(wgmma.e4m3, 4, wgmma.mma_async.sync.aligned.m64n16k32.f32.e4m3.{e4m3|e5m2}
	wgmma.mma_async.sync.aligned.m64n16k32.f16.e4m3.e4m3)
KIND(wgmma.e5m2, 4, wgmma.mma_async.sync.aligned.m64n16k32.f32.e5m2.{e4m3|e5m2})
KIND(wgmma.s8, 4, wgmma.mma_async.sync.aligned.m64n16k32.s32.{s8.s8|u8.u8})
END
