; gfx942: with --trips short=1000 the path goes through that loop.
s_cbranch_scc1 long
short:
v_mov_b32 v0, 0
s_cbranch_vccnz short
s_endpgm
long:
v_mov_b32 v0, 0
v_mov_b32 v1, 0
s_cbranch_vccnz long
s_endpgm
