#include "io/byte_reader.h"
#include "io/image/image_codecs.h"

namespace clview::detail {

int parse_exif_orientation(std::string_view exif) {
    constexpr u16 orientation_tag = 0x0112;
    if (exif.starts_with(exif_signature)) exif.remove_prefix(exif_signature.size());
    const std::endian order = exif.starts_with("MM") ? std::endian::big : std::endian::little;
    try {
        ByteReader header{exif, order}, entries{exif, order};
        header.read_bytes(4);
        entries.read_bytes(header.read_value<u32>());
        for (u16 count = entries.read_value<u16>(); count > 0; --count) {
            ByteReader entry{entries.read_bytes(12), order};
            if (entry.read_value<u16>() != orientation_tag) continue;
            entry.read_bytes(6);  // the type and count fields
            const int orientation = entry.read_value<u16>();
            return orientation >= 1 && orientation <= 8 ? orientation : 1;
        }
        return 1;
    } catch (const Error&) {
        return 1;  // truncated EXIF data does not invalidate the pixels
    }
}

}  // namespace clview::detail
