; gfx942: the wait names the load that it waits for, and the slack of the other.
global_load_dword v1, v[2:3], off
ds_read_b32 v4, v5
s_waitcnt vmcnt(0) lgkmcnt(0)
v_add_f32 v6, v1, v4
s_endpgm
