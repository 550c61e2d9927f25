; gfx942: warning. LLVM asks for 2, the manual is unclear, and most shipped kernels do it.
v_cmp_lt_u32 s[10:11], v0, v1
v_cndmask_b32 v2, v3, v4, s[10:11]
s_endpgm
