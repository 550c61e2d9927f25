; gfx942: error. The wait comes last in the object.
.subsection 1
s_waitcnt 0
s_endpgm
.subsection 0
global_load_dword v1, v[2:3], off
v_mov_b32 v9, v1
