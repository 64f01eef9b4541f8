#include "io/video/matroska_stream.h"

#include <bit>
#include <cmath>

namespace clview::detail {
namespace {

enum class EbmlId : u32 {
    header = 0x1A45DFA3,
    doc_type = 0x4282,
    segment = 0x18538067,
    info = 0x1549A966,
    timestamp_scale = 0x2AD7B1,
    tracks = 0x1654AE6B,
    track_entry = 0xAE,
    track_number = 0xD7,
    track_type = 0x83,
    default_duration = 0x23E383,
    codec_id = 0x86,
    video = 0xE0,
    pixel_width = 0xB0,
    pixel_height = 0xBA,
    uncompressed_fourcc = 0x2EB524,
    cluster = 0x1F43B675,
    timestamp = 0xE7,
    simple_block = 0xA3,
};

constexpr u64 ebml_unknown_size = (u64{1} << 56) - 1;

std::string encode_big_endian(u64 value, int byte_count) {
    std::string bytes;
    for (int i = byte_count - 1; i >= 0; --i) bytes += static_cast<char>(value >> (8 * i));
    return bytes;
}

// The size is always an 8-byte variable-length integer.
std::string encode_element_header(EbmlId id, u64 size) {
    const auto value = static_cast<u32>(id);
    return encode_big_endian(value, (std::bit_width(value) + 7) / 8) + encode_big_endian(u64{1} << 56 | size, 8);
}

std::string encode_element(EbmlId id, const std::string& data) { return encode_element_header(id, data.size()) + data; }

std::string encode_element(EbmlId id, u64 value) { return encode_element(id, encode_big_endian(value, 8)); }

}  // namespace

std::string encode_matroska_header(Size size, const PixelFormat& format, double frames_per_second) {
    using enum EbmlId;
    constexpr u64 nanoseconds_per_tick = 1000;
    constexpr u64 video_track_type = 1;
    const std::string frame_layout = encode_element(pixel_width, size.width) +
                                     encode_element(pixel_height, size.height) +
                                     encode_element(uncompressed_fourcc, format.bits == 8 ? "RGBA" : "RBA\x40");
    const std::string track = encode_element(track_number, 1) + encode_element(track_type, video_track_type) +
                              encode_element(default_duration, std::llround(1e9 / frames_per_second)) +
                              encode_element(codec_id, "V_UNCOMPRESSED") + encode_element(video, frame_layout);
    return encode_element(header, encode_element(doc_type, "matroska")) +
           encode_element_header(segment, ebml_unknown_size) +
           encode_element(info, encode_element(timestamp_scale, nanoseconds_per_tick)) +
           encode_element(tracks, encode_element(track_entry, track));
}

std::string encode_matroska_frame_header(u64 timestamp_microseconds, size_t frame_bytes) {
    using enum EbmlId;
    const std::string block_fields{"\x81\0\0\x80", 4};  // track 1, at the cluster's timestamp, a keyframe
    const std::string children = encode_element(timestamp, timestamp_microseconds) +
                                 encode_element_header(simple_block, block_fields.size() + frame_bytes) + block_fields;
    return encode_element_header(cluster, children.size() + frame_bytes) + children;
}

}  // namespace clview::detail
