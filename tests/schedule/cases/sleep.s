; gfx942: the sleep costs its time.
s_sleep 10
v_mov_b32 v0, 0
s_endpgm
