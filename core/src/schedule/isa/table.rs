//! The opcode table: every mnemonic that LLVM 22 assembles for gfx90a, gfx942 or gfx950.
//!
//! `{a,b}` stands for both choices, and `=` joins the spellings of one opcode. Passes agree with
//! AMD's matrix instruction calculator and with LLVM's scheduling model.

use super::{Arch, Class, Class::*, Traits as T};

/// Opcodes that share their facts.
pub(super) struct Row {
    pub class: Class,
    /// How many operands, from the first, they write.
    pub written: u8,
    pub traits: T,
    /// On gfx90a, gfx942 and gfx950. 0 where the target lacks a matrix opcode.
    pub passes: [u8; 3],
    pub names: &'static str,
}

const fn row(class: Class, written: u8, traits: &[T], names: &'static str) -> Row {
    Row {
        class,
        written,
        traits: union(traits),
        passes: [0; 3],
        names,
    }
}

const fn matrix(passes: [u8; 3], traits: &[T], names: &'static str) -> Row {
    Row {
        passes,
        ..row(Matrix, 1, traits, names)
    }
}

const fn union(traits: &[T]) -> T {
    match traits {
        [] => T::empty(),
        [first, rest @ ..] => first.union(union(rest)),
    }
}

/// Where rocRoller's table of July 2025 has other passes. Only its own observer uses these.
pub(super) const ROCROLLER_PASSES: &[(Arch, &str, u8)] = &[
    (Arch::Gfx90a, "v_mfma_f32_16x16x4bf16_1k", 0),
    (Arch::Gfx942, "v_mfma_f32_16x16x4bf16_1k", 0),
    (Arch::Gfx90a, "v_mfma_f64_4x4x4f64", 2),
    (Arch::Gfx942, "v_mfma_f64_4x4x4f64", 2),
    (Arch::Gfx942, "v_mfma_f32_32x32x8bf16_1k", 16),
    (Arch::Gfx950, "v_mfma_f64_16x16x4_f64", 8),
];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    // Dense matrix instructions on narrow inputs.
    matrix([2, 0, 0], &[], "v_mfma_f32_4x4x2bf16"),
    matrix([8, 0, 0], &[], "v_mfma_f32_16x16x{2,8}bf16 v_mfma_i32_16x16x16i8"),
    matrix([16, 0, 0], &[], "v_mfma_f32_32x32x{2,4}bf16 v_mfma_i32_32x32x8i8"),
    matrix([2, 2, 2], &[], "
        v_mfma_f32_4x4x4_16b_f16=v_mfma_f32_4x4x4f16 v_mfma_i32_4x4x4_16b_i8=v_mfma_i32_4x4x4i8
        v_mfma_f32_4x4x4_16b_bf16=v_mfma_f32_4x4x4bf16=v_mfma_f32_4x4x4bf16_1k"),
    matrix([8, 4, 4], &[], "
        v_mfma_f32_16x16x16_f16=v_mfma_f32_16x16x16f16
        v_mfma_f32_16x16x16_bf16=v_mfma_f32_16x16x16bf16=v_mfma_f32_16x16x16bf16_1k"),
    matrix([8, 8, 8], &[], "
        v_mfma_f32_16x16x4_4b_f16=v_mfma_f32_16x16x4f16 v_mfma_i32_16x16x4_4b_i8=v_mfma_i32_16x16x4i8
        v_mfma_f32_16x16x4_4b_bf16=v_mfma_f32_16x16x4bf16=v_mfma_f32_16x16x4bf16_1k"),
    matrix([16, 8, 8], &[], "
        v_mfma_f32_32x32x8_f16=v_mfma_f32_32x32x8f16
        v_mfma_f32_32x32x8_bf16=v_mfma_f32_32x32x8bf16=v_mfma_f32_32x32x8bf16_1k"),
    matrix([16, 16, 16], &[], "
        v_mfma_f32_32x32x4_2b_f16=v_mfma_f32_32x32x4f16 v_mfma_i32_32x32x4_2b_i8=v_mfma_i32_32x32x4i8
        v_mfma_f32_32x32x4_2b_bf16=v_mfma_f32_32x32x4bf16_1k"),
    matrix([0, 4, 0], &[], "v_mfma_f32_16x16x8_xf32=v_mfma_f32_16x16x8xf32"),
    matrix([0, 8, 0], &[], "v_mfma_f32_32x32x4_xf32=v_mfma_f32_32x32x4xf32"),
    matrix([0, 4, 4], &[], "v_mfma_i32_16x16x32_i8=v_mfma_i32_16x16x32i8"),
    matrix([0, 8, 8], &[], "v_mfma_i32_32x32x16_i8=v_mfma_i32_32x32x16i8"),
    matrix([0, 4, 4], &[T::FLOAT8], "v_mfma_f32_16x16x32_{fp8,bf8}_{fp8,bf8}"),
    matrix([0, 8, 8], &[T::FLOAT8], "v_mfma_f32_32x32x16_{fp8,bf8}_{fp8,bf8}"),
    matrix([0, 0, 4], &[], "v_mfma_f32_16x16x32_{f16,bf16} v_mfma_i32_16x16x64_i8"),
    matrix([0, 0, 8], &[], "v_mfma_f32_32x32x16_{f16,bf16} v_mfma_i32_32x32x32_i8"),
    // These take twice the passes with an 8-bit input.
    matrix([0, 0, 4], &[T::ANY_FORMAT], "v_mfma_f32_16x16x128_f8f6f4"),
    matrix([0, 0, 8], &[T::ANY_FORMAT], "v_mfma_f32_32x32x64_f8f6f4"),
    matrix([0, 0, 4], &[T::ANY_FORMAT, T::SCALED], "v_mfma_scale_f32_16x16x128_f8f6f4"),
    matrix([0, 0, 8], &[T::ANY_FORMAT, T::SCALED], "v_mfma_scale_f32_32x32x64_f8f6f4"),

    // Dense matrix instructions on f32 and f64.
    matrix([2, 2, 2], &[T::SGEMM], "v_mfma_f32_4x4x1_16b_f32=v_mfma_f32_4x4x1f32"),
    matrix([8, 8, 8], &[T::SGEMM], "
        v_mfma_f32_16x16x1_4b_f32=v_mfma_f32_16x16x1f32 v_mfma_f32_16x16x4_f32=v_mfma_f32_16x16x4f32"),
    matrix([16, 16, 16], &[T::SGEMM], "
        v_mfma_f32_32x32x1_2b_f32=v_mfma_f32_32x32x1f32 v_mfma_f32_32x32x2_f32=v_mfma_f32_32x32x2f32"),
    matrix([4, 4, 4], &[T::DGEMM], "v_mfma_f64_4x4x4_4b_f64=v_mfma_f64_4x4x4f64"),
    matrix([8, 8, 16], &[T::DGEMM], "v_mfma_f64_16x16x4_f64=v_mfma_f64_16x16x4f64"),

    // Sparse matrix instructions.
    matrix([0, 4, 4], &[T::SPARSE, T::ACCUMULATES], "
        v_smfmac_f32_16x16x32_f16=v_smfmac_f32_16x16x32f16
        v_smfmac_f32_16x16x32_bf16=v_smfmac_f32_16x16x32bf16
        v_smfmac_i32_16x16x64_i8=v_smfmac_i32_16x16x64i8
        v_smfmac_f32_16x16x64_fp8_fp8=v_smfmac_f32_16x16x64fp8fp8
        v_smfmac_f32_16x16x64_fp8_bf8=v_smfmac_f32_16x16x64fp8bf8
        v_smfmac_f32_16x16x64_bf8_fp8=v_smfmac_f32_16x16x64bf8fp8
        v_smfmac_f32_16x16x64_bf8_bf8=v_smfmac_f32_16x16x64bf8bf8"),
    matrix([0, 8, 8], &[T::SPARSE, T::ACCUMULATES], "
        v_smfmac_f32_32x32x16_f16=v_smfmac_f32_32x32x16f16
        v_smfmac_f32_32x32x16_bf16=v_smfmac_f32_32x32x16bf16
        v_smfmac_i32_32x32x32_i8=v_smfmac_i32_32x32x32i8
        v_smfmac_f32_32x32x32_fp8_fp8=v_smfmac_f32_32x32x32fp8fp8
        v_smfmac_f32_32x32x32_fp8_bf8=v_smfmac_f32_32x32x32fp8bf8
        v_smfmac_f32_32x32x32_bf8_fp8=v_smfmac_f32_32x32x32bf8fp8
        v_smfmac_f32_32x32x32_bf8_bf8=v_smfmac_f32_32x32x32bf8bf8"),
    matrix([0, 0, 4], &[T::SPARSE, T::ACCUMULATES], "
        v_smfmac_f32_16x16x64_{f16,bf16} v_smfmac_i32_16x16x128_i8
        v_smfmac_f32_16x16x128_{fp8,bf8}_{fp8,bf8}"),
    matrix([0, 0, 8], &[T::SPARSE, T::ACCUMULATES], "
        v_smfmac_f32_32x32x32_{f16,bf16} v_smfmac_i32_32x32x64_i8
        v_smfmac_f32_32x32x64_{fp8,bf8}_{fp8,bf8}"),

    // Vector arithmetic.
    row(Vector, 0, &[], "v_nop v_clrexcp"),
    row(Vector, 1, &[], "
        v_accvgpr_mov_b32 v_accvgpr_read_b32=v_accvgpr_read v_accvgpr_write_b32=v_accvgpr_write
        v_mov_{b32,b64} v_{and,or,xor,xnor,not,or3,and_or,lshl_or,bfi,bfm,bfrev,perm,prng}_b32
        v_{add,sub}_{f16,f32,i16,i32,u16,u32} v_subrev_{f16,f32,u16,u32} v_{add,mul,min,max}_f64
        v_{add3,add_lshl,lshl_add,xad}_u32 v_lshl_add_u64 v_align{bit,byte}_b32 v_bitop3_{b16,b32}
        v_{lshl,lshr}rev_{b16,b32,b64} v_ashrrev_{i16,i32,i64} v_ashr_pk_{i8,u8}_i32 v_bfe_{i32,u32}
        v_{bcnt,mbcnt_lo,mbcnt_hi}_u32_b32 v_ffbh_{i32,u32} v_ffbl_b32 v_cube{id,ma,sc,tc}_f32
        v_{ceil,floor,fract,rndne,trunc,ldexp,frexp_mant,div_fixup}_{f16,f32,f64}
        v_frexp_exp_{i16_f16,i32_f32,i32_f64} v_{div_fixup,fma}_legacy_f16 v_trig_preop_f64
        v_{min,max,min3,max3,med3}_{f16,f32,i16,i32,u16,u32} v_{minimum3,maximum3}_f32
        v_mul_{f16,f32,legacy_f32,lo_u16,lo_u32,lo_i32,hi_i32,hi_u32} v_mul{,_hi}_{i32_i24,u32_u24}
        v_fma_{f16,f32} v_fma{ak,mk}_f32 v_mad{ak,mk}_{f16,f32} v_mad{,_legacy}_{f16,f32,i16,u16}
        v_mad_{i32_i16,i32_i24,u32_u16,u32_u24} v_sad_{u8,hi_u8,u16,u32} v_{msad,lerp,mqsad_u32}_u8
        v_{qsad,mqsad}_pk_u16_u8 v_pack_b32_f16 v_sat_pk_u8_i16 v_screen_partition_4se_b32
        v_cvt_f16_{f32,i16,u16} v_cvt_f64_{f32,i32,u32} v_cvt_{,norm_}{i16,u16}_f16
        v_cvt_f32_{bf16,bf8,fp8,f16,f64,i32,u32} v_cvt_f32_ubyte{0,1,2,3} v_cvt_{i32,u32}_{f32,f64}
        v_cvt_{flr,rpi}_i32_f32 v_cvt_off_f32_i4 v_cvt_pk_{bf16,f16,u8}_f32 v_cvt_pkrtz_f16_f32
        v_cvt_pk_{f32_bf8,f32_fp8,i16_i32,u16_u32} v_cvt_pknorm_{i16,u16}_{f16,f32} v_cvt_pkaccum_u8_f32
        v_cvt_scalef32_2xpk16_{bf6,fp6}_f32 v_cvt_scalef32_f32_{bf8,fp8}
        v_cvt_scalef32_pk32_{bf16,f16,f32}_{bf6,fp6} v_cvt_scalef32_pk32_{bf6,fp6}_{bf16,f16}
        v_cvt_scalef32_pk_{bf16,f16,f32}_{bf8,fp8,fp4} v_cvt_scalef32_sr_pk32_{bf6,fp6}_{bf16,f16,f32}"),
    row(Vector, 1, &[T::ACCUMULATES], "
        v_mac_{f16,f32} v_fmac_f32 v_pk_fmac_f16 v_cvt_sr_{bf16,f16}_f32
        v_cvt_scalef32_f16_{bf8,fp8} v_cvt_scalef32_pk_{bf8,fp8}_{bf16,f16,f32}"),
    row(Vector, 1, &[T::ACCUMULATES, T::TO_FLOAT8], "v_cvt_pk_{bf8,fp8}_f32"),
    row(Vector, 1, &[T::ACCUMULATES, T::TO_FLOAT8, T::BYTE_SELECT], "v_cvt_sr_{bf8,fp8}_f32"),
    row(Vector, 1, &[T::ACCUMULATES, T::BYTE_SELECT], "v_cvt_scalef32_{sr_bf8,sr_fp8,pk_fp4}_{bf16,f16,f32}"),
    row(Vector, 1, &[T::ACCUMULATES, T::PARTIAL_WRITE], "v_cvt_scalef32_sr_pk_fp4_{bf16,f16,f32}"),
    row(Vector, 1, &[T::FMA_F64], "v_fma_f64"),
    row(Vector, 1, &[T::FMA_F64, T::ACCUMULATES], "v_fmac_f64"),
    row(Vector, 1, &[T::SELECT], "v_cndmask_b32"),
    row(Vector, 1, &[T::READS_VCC], "v_div_fmas_{f32,f64}"),
    row(Vector, 2, &[], "v_{add,sub,subrev}_co_u32 v_div_scale_{f32,f64} v_mad_{i64_i32,u64_u32}"),
    row(Vector, 2, &[T::CARRY_IN], "v_{addc,subb,subbrev}_co_u32"),
    row(Vector, 2, &[T::ACCUMULATES], "v_swap_b32"),
    row(Vector, 2, &[T::ACCUMULATES, T::PERMLANE], "v_permlane{16,32}_swap_b32"),
    row(Vector, 1, &[T::LANE], "v_readlane_b32 v_readfirstlane_b32"),
    row(Vector, 1, &[T::LANE, T::ACCUMULATES], "v_writelane_b32"),
    row(Vector, 1, &[T::TRANSCENDENTAL], "
        v_{exp,log,sin,cos}_{f16,f32} v_{rcp,rsq,sqrt}_{f16,f32,f64} v_{exp_legacy,log_legacy,rcp_iflag}_f32"),
    row(Vector, 1, &[T::COMPARE], "
        v_cmp_{f,lt,eq,le,gt,lg,ge,o,u,nge,nlg,ngt,nle,neq,nlt,tru,class}_{f16,f32,f64}
        v_cmp_{f,lt,eq,le,gt,ne,ge,t}_{i,u}{16,32,64}"),
    row(Vector, 1, &[T::COMPARE, T::WRITES_EXEC], "
        v_cmpx_{f,lt,eq,le,gt,lg,ge,o,u,nge,nlg,ngt,nle,neq,nlt,tru,class}_{f16,f32,f64}
        v_cmpx_{f,lt,eq,le,gt,ne,ge,t}_{i,u}{16,32,64}"),

    // Packed arithmetic and dot products.
    row(Vector, 1, &[T::PACKED], "
        v_pk_{add,min,max}_{f16,i16,u16} v_pk_{sub,mad}_{i16,u16} v_pk_{mul,fma,minimum3,maximum3}_f16
        v_pk_mul_lo_u16 v_pk_{lshl,lshr}rev_b16 v_pk_ashrrev_i16"),
    row(Vector, 1, &[T::PACKED, T::EXCLUDES_MATRIX], "v_pk_{add,mul,fma}_f32 v_pk_mov_b32"),
    row(Vector, 1, &[T::MIXED], "v_fma_mix_f32"),
    row(Vector, 1, &[T::MIXED, T::ACCUMULATES], "v_fma_mix{lo,hi}_f16"),
    row(Vector, 1, &[T::DOT, T::EXCLUDES_MATRIX, T::PACKED], "v_dot2_{f32_f16,f32_bf16,i32_i16,u32_u16}"),
    row(Vector, 1, &[T::DOT, T::EXCLUDES_MATRIX], "v_dot4_{i32_i8,u32_u8} v_dot8_{i32_i4,u32_u4}"),
    row(Vector, 1, &[T::DOT, T::EXCLUDES_MATRIX, T::ACCUMULATES], "
        v_dot2c_{f32_f16,f32_bf16,i32_i16} v_dot4c_i32_i8 v_dot8c_i32_i4"),

    // Vector memory.
    row(VectorMemory, 1, &[], "{global,scratch}_load_{ubyte,sbyte,ushort,sshort,dword,dwordx2,dwordx3,dwordx4}"),
    row(VectorMemory, 1, &[T::ACCUMULATES], "{global,scratch}_load_{ubyte,sbyte,short}_d16{,_hi}"),
    row(VectorMemory, 0, &[T::TO_LDS], "
        {global,scratch}_load_lds_{ubyte,sbyte,ushort,sshort,dword} global_load_lds_dwordx{3,4}"),
    row(VectorMemory, 0, &[T::STORE], "
        {global,scratch}_store_{byte,short}{,_d16_hi} {global,scratch}_store_dword{,x2,x3,x4}"),
    row(VectorMemory, 0, &[T::STORE, T::ATOMIC], "
        global_atomic_{swap,cmpswap,add,sub,smin,umin,smax,umax,and,or,xor,inc,dec}{,_x2}
        global_atomic_{add_f32,add_f64,min_f64,max_f64,pk_add_f16,pk_add_bf16}"),
    row(VectorMemory, 1, &[T::FLAT], "flat_load_{ubyte,sbyte,ushort,sshort,dword,dwordx2,dwordx3,dwordx4}"),
    row(VectorMemory, 1, &[T::FLAT, T::ACCUMULATES], "flat_load_{ubyte,sbyte,short}_d16{,_hi}"),
    row(VectorMemory, 0, &[T::FLAT, T::STORE], "flat_store_{byte,short}{,_d16_hi} flat_store_dword{,x2,x3,x4}"),
    row(VectorMemory, 0, &[T::FLAT, T::STORE, T::ATOMIC], "
        flat_atomic_{swap,cmpswap,add,sub,smin,umin,smax,umax,and,or,xor,inc,dec}{,_x2}
        flat_atomic_{add_f32,add_f64,min_f64,max_f64,pk_add_f16,pk_add_bf16}"),
    row(VectorMemory, 1, &[T::BUFFER], "
        buffer_load_{ubyte,sbyte,ushort,sshort,dword,dwordx2,dwordx3,dwordx4}
        {,t}buffer_load_format_{,d16_}{x,xy,xyz,xyzw} buffer_load_format_d16_hi_x"),
    row(VectorMemory, 1, &[T::BUFFER, T::ACCUMULATES], "buffer_load_{ubyte,sbyte,short}_d16{,_hi}"),
    row(VectorMemory, 0, &[T::BUFFER, T::STORE], "
        buffer_store_{byte,short}{,_d16_hi} buffer_store_dword{,x2,x3,x4}
        {,t}buffer_store_format_{,d16_}{x,xy,xyz,xyzw} buffer_store_format_d16_hi_x"),
    row(VectorMemory, 0, &[T::BUFFER, T::STORE, T::FROM_LDS], "buffer_store_lds_dword"),
    row(VectorMemory, 0, &[T::BUFFER, T::STORE, T::ATOMIC, T::ACCUMULATES], "
        buffer_atomic_{swap,cmpswap,add,sub,smin,umin,smax,umax,and,or,xor,inc,dec}{,_x2}
        buffer_atomic_{add_f32,add_f64,min_f64,max_f64,pk_add_f16,pk_add_bf16}"),
    row(VectorMemory, 0, &[], "buffer_{inv,invl2,wbinvl1,wbinvl1_vol}"),
    row(VectorMemory, 0, &[T::WRITES_BACK], "buffer_wbl2"),
    row(VectorMemory, 1, &[T::IMAGE], "image_load{,_mip}{,_pck,_pck_sgn} image_get_resinfo image_sample"),
    row(VectorMemory, 0, &[T::IMAGE, T::STORE], "image_store{,_mip}{,_pck}"),
    row(VectorMemory, 1, &[T::IMAGE, T::STORE, T::ACCUMULATES], "
        image_atomic_{swap,cmpswap,add,sub,smin,umin,smax,umax,and,or,xor,inc,dec}"),

    // LDS.
    row(Lds, 1, &[], "
        ds_read_{b32,b64,b96,b128,i8,u8,i16,u16} ds_read2{,st64}_{b32,b64} ds_read_b64_tr_{b4,b8,b16}
        ds_read_b96_tr_b6 ds_wrap_rtn_b32 ds_append ds_consume
        ds_{add,sub,rsub,inc,dec}_rtn_{u32,u64} ds_{and,or,xor,mskor,cmpst}_rtn_{b32,b64}
        ds_{min,max}_rtn_{i,u,f}{32,64} ds_{add,cmpst}_rtn_{f32,f64} ds_pk_add_rtn_{f16,bf16}
        ds_wrxchg{,2,2st64}_rtn_{b32,b64} ds_condxchg32_rtn_b64"),
    row(Lds, 1, &[T::SHUFFLE], "ds_{permute,bpermute,swizzle}_b32"),
    row(Lds, 1, &[T::ACCUMULATES], "ds_read_{i8,u8,u16}_d16{,_hi}"),
    row(Lds, 1, &[T::READS_M0], "ds_read_addtid_b32"),
    row(Lds, 0, &[], "
        ds_write_{b8,b16,b32,b64,b96,b128} ds_write_{b8,b16}_d16_hi ds_write2{,st64}_{b32,b64} ds_nop
        ds_{add,sub,rsub,inc,dec}_{u32,u64} ds_{and,or,xor,mskor,cmpst}_{b32,b64}
        ds_{min,max}_{i,u,f}{32,64} ds_{add,cmpst}_{f32,f64} ds_pk_add_{f16,bf16}"),
    row(Lds, 0, &[T::READS_M0], "ds_write_addtid_b32"),
    row(Lds, 0, &[T::READS_M0, T::GDS], "ds_gws_{init,barrier} ds_gws_sema_{br,p,v,release_all}"),

    // Scalar memory.
    row(ScalarMemory, 1, &[], "
        s_{,buffer_}load_dword{,x4,x8,x16} s_buffer_load_dwordx2 s_scratch_load_dword{,x2,x4}
        s_memtime s_memrealtime"),
    row(ScalarMemory, 1, &[T::COPIES], "s_load_dwordx2"),
    row(ScalarMemory, 0, &[T::STORE], "s_{,buffer_,scratch_}store_dword{,x2,x4}"),
    row(ScalarMemory, 0, &[T::STORE, T::ATOMIC, T::ACCUMULATES], "
        s_{,buffer_}atomic_{swap,cmpswap,add,sub,smin,umin,smax,umax,and,or,xor,inc,dec}{,_x2}"),
    row(ScalarMemory, 0, &[], "s_dcache_{inv,wb}{,_vol} s_dcache_discard{,_x2} s_atc_probe{,_buffer}"),

    // Scalar arithmetic.
    row(Scalar, 1, &[], "
        s_{bfm,brev}_{b32,b64} s_mov_b32 s_{movk,mul}_i32 s_mul_hi_{i32,u32} s_{ff0,ff1,flbit}_i32_{b32,b64}
        s_flbit_i32{,_i64} s_sext_i32_{i8,i16} s_pack_{ll,lh,hh}_b32_b16 s_bitreplicate_b64_b32"),
    row(Scalar, 1, &[T::COPIES], "s_mov_b64"),
    row(Scalar, 1, &[T::GETS_PC], "s_getpc_b64"),
    row(Scalar, 1, &[T::WRITES_SCC], "
        s_{add,sub,min,max}_{i32,u32} s_{abs,absdiff}_i32 s_lshl{1,2,3,4}_add_u32 s_ashr_{i32,i64}
        s_{and,or,xor,andn2,orn2,nand,nor,xnor,not,lshl,lshr,wqm,quadmask}_{b32,b64}
        s_bfe_{i,u}{32,64} s_bcnt{0,1}_i32_{b32,b64}"),
    row(Scalar, 1, &[T::WRITES_SCC, T::WRITES_EXEC], "
        s_{and,or,xor,andn1,andn2,orn1,orn2,nand,nor,xnor}_saveexec_b64 s_andn{1,2}_wrexec_b64"),
    row(Scalar, 1, &[T::WRITES_SCC, T::READS_SCC], "s_{addc,subb}_u32"),
    row(Scalar, 1, &[T::WRITES_SCC, T::ACCUMULATES], "s_addk_i32"),
    row(Scalar, 1, &[T::READS_SCC], "s_{cselect,cmov}_{b32,b64} s_cmovk_i32"),
    row(Scalar, 1, &[T::ACCUMULATES], "s_mulk_i32 s_bitset{0,1}_{b32,b64}"),
    row(Scalar, 1, &[T::READS_M0], "s_movrel{s,d}_{b32,b64}"),
    row(Scalar, 0, &[T::WRITES_SCC], "
        s_cmp{,k}_{eq,lg,gt,ge,lt,le}_{i32,u32} s_cmp_{eq,lg}_u64 s_bitcmp{0,1}_{b32,b64}"),
    row(Scalar, 0, &[], "s_set_gpr_idx_{on,off,idx,mode}"),
    row(Scalar, 0, &[T::SETS_VSKIP], "s_setvskip"),
    row(Scalar, 0, &[T::SETS_HWREG], "s_setreg{,_imm32}_b32"),
    row(Scalar, 1, &[T::GETS_HWREG], "s_getreg_b32"),

    // Control. The fork and join branches are left out: their targets cannot be followed.
    row(Nop, 0, &[], "s_nop"),
    row(Wait, 0, &[], "s_waitcnt"),
    row(Barrier, 0, &[], "s_barrier"),
    row(Control, 0, &[T::SETS_PRIORITY], "s_setprio"),
    row(Control, 0, &[T::SLEEPS], "s_sleep"),
    row(Control, 0, &[], "s_{wakeup,sethalt,setkill,trap,icache_inv,incperflevel,decperflevel}"),
    row(Control, 0, &[T::READS_M0, T::MESSAGE], "s_sendmsg s_sendmsghalt"),
    row(Control, 0, &[T::READS_M0], "s_ttracedata"),
    row(Branch, 0, &[], "s_cbranch_{scc0,scc1,execz,execnz,cdbguser} s_cbranch_cdbgsys{,_or_user,_and_user}"),
    row(Branch, 0, &[T::READS_VCC], "s_cbranch_{vccz,vccnz}"),
    row(Jump, 0, &[], "s_branch"),
    row(Call, 1, &[], "s_call_b64"),
    row(Call, 1, &[T::INDIRECT], "s_swappc_b64"),
    row(End, 0, &[T::INDIRECT], "s_setpc_b64"),
    row(End, 0, &[], "s_endpgm{,_saved,_ordered_ps_done}"),
    row(End, 0, &[T::ENDS_TRAP], "s_rfe{,_restore}_b64"),
];
