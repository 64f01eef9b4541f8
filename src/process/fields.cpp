#include "process/fields.h"

#include <cstring>

#include "core/types.h"

namespace clview::detail {

std::string pack_fields(const Fields& fields) {
    std::string bytes;
    for (const std::string& field : fields) {
        const u64 length = field.size();
        bytes.append(reinterpret_cast<const char*>(&length), sizeof length).append(field);
    }
    return bytes;
}

Fields unpack_fields(std::string_view bytes) {
    Fields fields;
    while (!bytes.empty()) {
        u64 length = 0;
        if (bytes.size() < sizeof length) return {};
        std::memcpy(&length, bytes.data(), sizeof length);
        bytes.remove_prefix(sizeof length);
        if (bytes.size() < length) return {};
        fields.emplace_back(bytes.substr(0, length));
        bytes.remove_prefix(length);
    }
    return fields;
}

}  // namespace clview::detail
