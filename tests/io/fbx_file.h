// Writes small binary FBX files.
#pragma once

#include <variant>

#include <zlib.h>

#include "io/models.h"

namespace clview::detail {

struct FbxEncoding {
    u32 version = 7400;  // record headers have 64-bit fields from 7500
    bool compresses_arrays = false;

    [[nodiscard]] std::string encode_header(u64 end_offset, u64 property_count, u64 property_list_size) const {
        const std::vector fields{end_offset, property_count, property_list_size};
        return version >= 7500 ? to_raw_bytes(fields) : to_raw_bytes(std::vector<u32>(fields.begin(), fields.end()));
    }

    [[nodiscard]] std::string encode_null_record() const { return encode_header(0, 0, 0) + '\0'; }

    template <typename T>
    [[nodiscard]] std::string encode_array(const std::vector<T>& values) const {
        std::string data = to_raw_bytes(values);
        if (compresses_arrays) {
            uLongf size = compressBound(data.size());
            std::vector<Bytef> compressed(size);
            EXPECT_EQ(compress(compressed.data(), &size, reinterpret_cast<const Bytef*>(data.data()), data.size()),
                      Z_OK);
            data = to_raw_bytes(compressed).substr(0, size);
        }
        return to_raw_bytes<u32>(
                   {static_cast<u32>(values.size()), compresses_arrays ? 1U : 0U, static_cast<u32>(data.size())}) +
               data;
    }
};

struct FbxRecord {
    std::string name;
    std::vector<std::variant<std::string, std::int64_t, i32, double, std::vector<double>, std::vector<i32>>> properties;
    std::vector<FbxRecord> children;

    void append_binary(std::string& bytes, const FbxEncoding& encoding) const {
        std::string data;
        for (const auto& property : properties) {
            data += "SLIDdi"[property.index()];
            std::visit(
                [&]<typename T>(const T& value) {
                    if constexpr (std::is_same_v<T, std::string>)
                        data += to_raw_bytes<u32>({static_cast<u32>(value.size())}) + value;
                    else if constexpr (std::is_arithmetic_v<T>)
                        data += to_raw_bytes<T>({value});
                    else
                        data += encoding.encode_array(value);
                },
                property);
        }
        const size_t start = bytes.size();
        bytes += encoding.encode_header(0, 0, 0) + static_cast<char>(name.size()) + name + data;
        for (const FbxRecord& child : children) child.append_binary(bytes, encoding);
        if (!children.empty()) bytes += encoding.encode_null_record();
        const std::string header = encoding.encode_header(bytes.size(), properties.size(), data.size());
        bytes.replace(start, header.size(), header);
    }
};

inline FbxRecord make_fbx_triangle(std::int64_t id, const std::vector<double>& coordinates) {
    using namespace std::string_literals;
    return {"Geometry",
            {id, "g\0\1Geometry"s, "Mesh"},
            {{"Vertices", {coordinates}}, {"PolygonVertexIndex", {std::vector<i32>{0, 1, -3}}}}};
}

inline FbxRecord make_fbx_model(std::int64_t id, const std::vector<FbxRecord>& properties) {
    using namespace std::string_literals;
    return {"Model", {id, "part\0\1Model"s, "Mesh"}, {{"Version", {232}}, {"Properties70", {}, properties}}};
}

// A connection is the IDs of a child and its parent. The root has the ID 0.
inline std::string make_binary_fbx(const std::vector<FbxRecord>& objects,
                                   const std::vector<std::pair<std::int64_t, std::int64_t>>& connections,
                                   const FbxEncoding& encoding = {}) {
    using namespace std::string_literals;
    FbxRecord connection_list{"Connections"};
    for (const auto& [child, parent] : connections) connection_list.children.push_back({"C", {"OO", child, parent}});
    std::string bytes = "Kaydara FBX Binary  \0\x1A\0"s + to_raw_bytes<u32>({encoding.version});
    for (const FbxRecord& record :
         {FbxRecord{"FBXHeaderExtension", {}, {{"FBXVersion", {static_cast<i32>(encoding.version)}}}},
          FbxRecord{"Objects", {}, objects}, connection_list})
        record.append_binary(bytes, encoding);
    return bytes + encoding.encode_null_record();
}

}  // namespace clview::detail
