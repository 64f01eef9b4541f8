kernel void k(global float4* out, float time) { out[0] = time; }
