#include "helper/assimp/fbx_coordinates.h"

#include <cstring>
#include <vector>

#include <zlib.h>

#include "io/byte_reader.h"
#include "io/limits.h"

namespace clview::detail {
namespace {

// Reads an array property after its type code.
std::vector<double> read_fbx_doubles(ByteReader& reader) {
    constexpr u64 max_deflate_ratio = 1032;
    const u64 count = reader.read_value<u32>();
    const bool is_compressed = reader.read_value<u32>() != 0;
    const std::string_view data = reader.read_bytes(reader.read_value<u32>());
    check_limit(count * sizeof(double), data.size() * (is_compressed ? max_deflate_ratio : 1),
                "FBX array size in bytes");
    std::vector<double> values(count);
    if (!is_compressed) {
        ByteReader elements{data};
        for (double& value : values) value = elements.read_value<double>();
    } else if (uLongf size = count * sizeof(double);
               uncompress(reinterpret_cast<Bytef*>(values.data()), &size, reinterpret_cast<const Bytef*>(data.data()),
                          data.size()) != Z_OK) {
        throw Error{fmt::format("invalid zlib stream in an array of {} doubles.", count)};
    }
    return values;
}

// A record is its end offset, property count and property list size, a name, the properties and the nested records.
// A list of records ends with one whose header is all zeros. Offset is u64 from version 7500, and u32 before.
template <typename Offset>
class FbxCoordinateRewriter {
public:
    FbxCoordinateRewriter(std::string_view bytes, const std::function<double(double)>& transform)
        : input_size_{bytes.size()}, input_{bytes}, transform_{transform} {}

    std::string rewrite_file(size_t header_size) && {
        output_ = input_.read_bytes(header_size);
        copy_records(input_size_, 0);
        return std::move(output_);  // without the footer, which Assimp does not read
    }

private:
    void copy_records(u64 list_end_offset, size_t depth) {
        check_limit(depth, max_node_depth, "FBX record depth");
        while (input_size_ - input_.get_remaining_size() < list_end_offset) {
            const auto end_offset = input_.read_value<Offset>();
            const size_t header_offset = output_.size();
            output_.append(3 * sizeof(Offset) + 1, '\0');
            const auto property_count = input_.read_value<Offset>();
            const auto property_list_size = input_.read_value<Offset>();
            const auto name_size = input_.read_value<u8>();
            if (end_offset == 0) return;
            const std::string_view name = input_.read_bytes(name_size);
            output_.back() = static_cast<char>(name_size);
            output_ += name;

            const size_t properties_offset = output_.size();
            ByteReader properties{input_.read_bytes(property_list_size)};
            if (name == "Vertices" || name == "Points") copy_array(properties);
            if (name == "P") copy_node_property(properties);
            output_ += properties.read_bytes(properties.get_remaining_size());
            const size_t properties_end_offset = output_.size();

            copy_records(end_offset, depth + 1);
            const std::array header{static_cast<Offset>(output_.size()), property_count,
                                    static_cast<Offset>(properties_end_offset - properties_offset)};
            std::memcpy(&output_[header_offset], header.data(), sizeof header);
        }
    }

    // The copy is uncompressed.
    void copy_array(ByteReader& properties) {
        if (!copy_type_code(properties, 'd')) return;
        const std::vector<double> values = read_fbx_doubles(properties);
        append_value(std::array{static_cast<u32>(values.size()), 0U, static_cast<u32>(values.size() * sizeof(double))});
        for (const double value : values) append_value(transform_(value));
    }

    // Its properties are strings (name, type, label and flags), and then the components of the value.
    void copy_node_property(ByteReader& properties) {
        if (!copy_type_code(properties, 'S')) return;
        const std::string_view name = copy_string(properties);
        if (!name.ends_with("Translation") && !name.ends_with("Pivot") && !name.ends_with("Offset")) return;
        while (copy_type_code(properties, 'S')) copy_string(properties);
        while (copy_type_code(properties, 'D')) append_value(transform_(properties.read_value<double>()));
    }

    // Returns false, and consumes nothing, unless the next property has the type `code`.
    bool copy_type_code(ByteReader& properties, char code) {
        if (properties.get_remaining_size() == 0 || ByteReader{properties}.read_value<char>() != code) return false;
        output_ += properties.read_bytes(1);
        return true;
    }

    std::string_view copy_string(ByteReader& properties) {
        const std::string_view text = properties.read_bytes(properties.read_value<u32>());
        append_value(static_cast<u32>(text.size()));
        output_ += text;
        return text;
    }

    void append_value(const auto& value) { output_.append(reinterpret_cast<const char*>(&value), sizeof value); }

    size_t input_size_;
    ByteReader input_;
    const std::function<double(double)>& transform_;
    std::string output_;
};

}  // namespace

std::optional<std::string> transform_fbx_coordinates(std::string_view bytes,
                                                     const std::function<double(double)>& transform) {
    constexpr size_t magic_size = 23;
    constexpr size_t header_size = magic_size + sizeof(u32);
    try {
        ByteReader header{bytes};
        header.read_bytes(magic_size);
        return header.read_value<u32>() >= 7500
                   ? FbxCoordinateRewriter<u64>{bytes, transform}.rewrite_file(header_size)
                   : FbxCoordinateRewriter<u32>{bytes, transform}.rewrite_file(header_size);
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace clview::detail
