; gfx942: later reads of a burst took 4 slots each in an MI325X trace with two waves on a SIMD.
ds_read_b64 v[2:3], v0 offset:0
ds_read_b64 v[4:5], v0 offset:512
ds_read_b64 v[6:7], v0 offset:1024
ds_read_b64 v[8:9], v0 offset:1536
ds_read_b64 v[10:11], v0 offset:2048
ds_read_b64 v[12:13], v0 offset:2560
ds_read_b64 v[14:15], v0 offset:3072
ds_read_b64 v[16:17], v0 offset:3584
ds_read_b64 v[18:19], v0 offset:4096
ds_read_b64 v[20:21], v0 offset:4608
ds_read_b64 v[22:23], v0 offset:5120
ds_read_b64 v[24:25], v0 offset:5632
s_endpgm
