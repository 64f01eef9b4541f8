#include "session/serialization.h"

#include <sstream>

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

namespace glm {

template <typename Archive, length_t length, typename T>
void serialize(Archive& archive, vec<length, T>& vector) {
    archive(cereal::binary_data(&vector, sizeof vector));
}

}  // namespace glm

namespace clview::detail {

template <typename Archive, typename T>
    requires std::is_same_v<T, Size> || std::is_same_v<T, Bounds> || std::is_same_v<T, Camera> ||
             std::is_same_v<T, Range>
void serialize(Archive& archive, T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    archive(cereal::binary_data(&value, sizeof value));
}

template <typename Archive>
void serialize(Archive& archive, NamedCamera& named) {
    archive(named.name, named.camera);
}

template <typename Archive>
void serialize(Archive& archive, OwnedParam& param) {
    // The structured binding fails to compile when ParamInfo gains a member.
    auto& [key, range, choices, logarithmic, color, on_change, flags, help, group] = param.info;
    archive(key, range, choices, logarithmic, color, on_change, flags, help, group, param.value);
}

template <typename Message>
std::string encode_message(const Message& message) {
    std::ostringstream bytes;
    cereal::BinaryOutputArchive{bytes}(message);
    return std::move(bytes).str();
}

template <typename Message>
Message decode_message(const std::string& bytes) {
    std::istringstream stream{bytes};
    Message message;
    cereal::BinaryInputArchive{stream}(message);
    return message;
}

template std::string encode_message(const SessionRequest&);
template std::string encode_message(const SessionReply&);
template std::string encode_message(const SessionOptions&);
template SessionRequest decode_message(const std::string&);
template SessionReply decode_message(const std::string&);
template SessionOptions decode_message(const std::string&);

}  // namespace clview::detail
