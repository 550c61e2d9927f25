; gfx942: 3 waves fit on a SIMD, by the registers.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
k:
v_accvgpr_write_b32 a127, v4
s_endpgm
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr 136
.amdhsa_next_free_sgpr 8
.amdhsa_accum_offset 8
.end_amdhsa_kernel
.text
