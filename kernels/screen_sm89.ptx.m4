m4_include(`common.m4')m4_include(`screen.m4')m4_dnl
SCREEN(sm89, 8.1, 89)
EXACT(cvt.e4m3, 1, cvt.rn.satfinite{|.relu}.e4m3x2.{f32|f16x2} cvt.rn{|.relu}.f16x2.e4m3x2)
EXACT(cvt.e5m2, 1, cvt.rn.satfinite{|.relu}.e5m2x2.{f32|f16x2} cvt.rn{|.relu}.f16x2.e5m2x2)
EXACT(cvt.satfinite, 1, cvt.rn.satfinite.{f16|bf16}{|x2}.f32)
KIND(min+max.xorsign, 1, {min|max}.xorsign.abs.{f32|f16x2|bf16x2})
END
