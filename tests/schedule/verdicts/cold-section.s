; gfx942: error. The wait is out of line, so running on does not pass it.
global_load_dword v1, v[2:3], off
s_nop 0
.pushsection .text.cold,"ax"
s_waitcnt 0
s_endpgm
.popsection
v_mov_b32 v9, v1
s_endpgm
