; gfx90a: error. The MI200 manual asks for 19 wait states, and LLVM for 15.
v_mfma_f32_32x32x8f16 v[0:15], v[40:41], v[42:43], v[16:31]
s_nop 14
v_mov_b32 v16, 0
