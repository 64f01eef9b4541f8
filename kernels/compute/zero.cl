// Clears `count` bytes, 16 per work item. Buffers start aligned, so only the tail is written byte by byte.
kernel void zero_bytes(global uchar* bytes, ulong count) {
    const ulong begin = (ulong)get_global_id(0) * 16;
    if (begin + 16 <= count) {
        *(global uint4*)(bytes + begin) = 0;
    } else {
        for (ulong i = begin; i < count; ++i) bytes[i] = 0;
    }
}
