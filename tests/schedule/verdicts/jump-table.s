; gfx942: unchecked. The jump may go anywhere.
global_load_dword v1, v[2:3], off
s_getpc_b64 s[4:5]
s_add_u32 s4, s4, s8
s_addc_u32 s5, s5, 0
s_setpc_b64 s[4:5]
first:
v_mov_b32 v9, v1
s_endpgm
