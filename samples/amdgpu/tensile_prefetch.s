/* The nest of tensile_style.s, with each step's operands read a step ahead. It was written as a sample and never run. */
.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"
.text
.globl Cijk_Sample
.type Cijk_Sample,@function

.set vgprValuA, 0
.set vgprValuB, vgprValuA+4
.set vgprLocalReadAddr, 8
.set vgprOffsetD, 9
.set sgprSrdD, 8
.set sgprTileCounter, 12
.set sgprLoopCounter, 13

Cijk_Sample:
s_mov_b32 s[sgprTileCounter], 4                    // tiles of this wave

label_TileBegin:
s_mov_b32 s[sgprLoopCounter], 32                   // steps along K
ds_read_b128 v[vgprValuA+0:vgprValuA+3], v[vgprLocalReadAddr] offset:0
ds_read_b128 v[vgprValuB+0:vgprValuB+3], v[vgprLocalReadAddr] offset:4096

label_LoopBeginL:
s_waitcnt lgkmcnt(0)
/*  mfmaIndex:0  */
v_mfma_f32_16x16x16f16 acc[0:3], v[vgprValuA+0:vgprValuA+1], v[vgprValuB+0:vgprValuB+1], acc[0:3]
v_add_u32 v[vgprLocalReadAddr], 16, v[vgprLocalReadAddr]
/*  mfmaIndex:1  */
v_mfma_f32_16x16x16f16 acc[0:3], v[vgprValuA+2:vgprValuA+3], v[vgprValuB+2:vgprValuB+3], acc[0:3]
ds_read_b128 v[vgprValuA+0:vgprValuA+3], v[vgprLocalReadAddr] offset:0
ds_read_b128 v[vgprValuB+0:vgprValuB+3], v[vgprLocalReadAddr] offset:4096
s_sub_u32 s[sgprLoopCounter], s[sgprLoopCounter], 1
s_cmp_eq_i32 s[sgprLoopCounter], 0
s_cbranch_scc0 label_LoopBeginL

s_waitcnt lgkmcnt(0)                               // the last reads are not used
s_nop 0                                            // the last product must finish
buffer_store_dwordx4 acc[0:3], v[vgprOffsetD], s[sgprSrdD:sgprSrdD+3], 0 offen, offset:0
v_add_u32 v[vgprOffsetD], 1024, v[vgprOffsetD]
s_sub_u32 s[sgprTileCounter], s[sgprTileCounter], 1
s_cmp_eq_i32 s[sgprTileCounter], 0
s_cbranch_scc0 label_TileBegin
s_endpgm
