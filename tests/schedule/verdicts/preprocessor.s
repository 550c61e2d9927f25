; gfx942: unchecked. The nop is compiled out, so the #if must not be read as a comment.
v_mfma_f32_16x16x16_f16 v[0:3], v[20:21], v[22:23], 0
#if 0
s_nop 7
#endif
v_mov_b32 v50, v0
s_endpgm
