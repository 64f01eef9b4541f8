#include "io/array_file.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "core/error.h"
#include "core/number.h"
#include "core/regex.h"
#include "core/text.h"

namespace clview::detail {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

size_t multiply_lengths(const std::vector<size_t>& shape) {
    size_t total = 1;
    for (const size_t length : shape)
        if (__builtin_mul_overflow(total, length, &total)) return SIZE_MAX;
    return total;
}

std::optional<std::vector<size_t>> parse_lengths(std::string_view text, std::string_view separators) {
    std::vector<size_t> lengths;
    for (const std::string_view token : split_text(text, separators)) {
        const std::optional<size_t> length = parse_number<size_t>(token);
        if (!length) return std::nullopt;
        lengths.push_back(*length);
    }
    return lengths;
}

std::string generate_random_elements(const TypeLayout& element, size_t count, const std::string& seed) {
    std::seed_seq sequence(seed.begin(), seed.end());
    std::mt19937 random{sequence};
    std::string bytes(count * element.bytes, '\0');
    for (size_t i = 0; i < count; ++i) {
        for (const TypeField& field : element.fields) {
            for (size_t lane = 0; lane < field.element_count * field.type.get_byte_size() / field.type.scalar_bytes;
                 ++lane) {
                const double unit = std::ldexp(random() >> 8U, -24);
                store_scalar(field.type, field.type.is_float() ? unit : std::floor(100 * unit),
                             &bytes[i * element.bytes + field.offset + lane * field.type.scalar_bytes]);
            }
        }
    }
    return bytes;
}

// The following functions throw messages that make_array prefixes with "Cannot use FILE: ".

struct NpyContents {
    std::optional<NumberType> scalar;  // nullopt for records
    bool big_endian = false;
    std::vector<size_t> shape;
    std::string_view data;
};

NpyContents parse_npy(std::string_view file) {
    if (!file.starts_with(npy_magic) || file.size() < 12)
        throw Error{"not a .npy file: the magic string or the header length is missing."};
    const int length_bytes = file[6] == 1 ? 2 : 4;
    const auto length = static_cast<size_t>(load_scalar({'u', length_bytes}, &file[8]));
    const size_t max_length = std::min<size_t>(20000, file.size() - 8 - length_bytes);
    if (length > max_length)
        throw Error{fmt::format("the header length is {}; expected at most {}.", length, max_length)};
    const std::string header{file.substr(8 + length_bytes, length)};
    NpyContents contents{.data = file.substr(8 + length_bytes + length)};

    std::optional<std::vector<size_t>> shape;
    if (const auto match = search_regex(header, R"('shape':\s*\(([^)]*)\))"))
        shape = parse_lengths(match->at(1), ", L");
    if (!shape) throw Error{"header field 'shape' is missing or is not a tuple of integers."};
    contents.shape = *shape;
    if (shape->size() > 1 && search_regex(header, R"('fortran_order':\s*True)"))
        throw Error{"header field 'fortran_order' is True; expected False.",
                    Hint{"Save numpy.ascontiguousarray(array)."}};
    if (const auto match = search_regex(header, R"('descr':\s*'([<>|=])(b1|[iu][1248]|f[248])')")) {
        const std::string& code = match->at(2);
        contents.scalar = NumberType{code[0] == 'b' ? 'u' : code[0], code[1] - '0'};
        contents.big_endian = match->at(1) == ">";
    } else if (!search_regex(header, R"('descr':\s*(\[|'\|V))") || header.contains("'>")) {
        throw Error{"header field 'descr' is neither a real number type nor a little-endian record."};
    }
    return contents;
}

// Converts between number types, and pads 3-component vectors to 4.
ArrayData convert_numbers(const NpyContents& npy, NumberType from, NumberType to) {
    const size_t scalars = multiply_lengths(npy.shape);
    if (scalars > npy.data.size() / from.get_byte_size())
        throw Error{fmt::format("truncated file: shape ({}) of {} needs more than the {} data bytes found.",
                                join_text(npy.shape, ", "), from.get_name(), npy.data.size())};
    const size_t last = npy.shape.empty() ? 1 : npy.shape.back();
    const size_t lanes = to.lane_count == 3 && last == 4 ? 4 : to.lane_count;
    if (scalars % lanes != 0)
        throw Error{fmt::format("the scalar count {} is not a multiple of the {} components of {}.", scalars, lanes,
                                to.get_name())};
    ArrayData array{.element_count = scalars / lanes, .shape = npy.shape};
    if (lanes > 1 && last == lanes) array.shape.pop_back();
    if (array.shape.empty() || multiply_lengths(array.shape) != array.element_count)
        array.shape = {array.element_count};

    if (from == to.get_scalar_type() && !npy.big_endian && lanes != 3) {
        array.bytes = npy.data.substr(0, array.element_count * to.get_byte_size());
        return array;
    }
    array.bytes.resize(array.element_count * to.get_byte_size());
    for (size_t i = 0; i < scalars; ++i) {
        std::string scalar_bytes{npy.data.substr(i * from.get_byte_size(), from.get_byte_size())};
        if (npy.big_endian) std::ranges::reverse(scalar_bytes);
        char* target = &array.bytes[i / lanes * to.get_byte_size() + i % lanes * to.scalar_bytes];
        if (from == to.get_scalar_type()) {
            std::ranges::copy(scalar_bytes, target);  // a double cannot represent every long
            continue;
        }
        const double value = load_scalar(from, scalar_bytes.data());
        if (!is_representable(to, value))
            throw Error{
                fmt::format("the value {} is not representable as {}.", value, to.get_scalar_type().get_name())};
        store_scalar(to, value, target);
    }
    return array;
}

ArrayData parse_raw_array(std::string_view bytes, const TypeLayout& element) {
    if (bytes.size() % element.bytes != 0)
        throw Error{fmt::format("the size, {} bytes, is not a multiple of the element size, {} bytes.", bytes.size(),
                                element.bytes)};
    return {bytes.size() / element.bytes, {bytes.size() / element.bytes}, std::string{bytes}};
}

ArrayData read_npy(std::string_view file, const TypeLayout& element) {
    const NpyContents npy = parse_npy(file);
    if (const auto number = element.get_number_type(); number && npy.scalar)
        return convert_numbers(npy, *npy.scalar, *number);
    if (npy.scalar) {
        const auto has_other_type = [&](const TypeField& field) { return field.type.get_scalar_type() != *npy.scalar; };
        if (npy.scalar->get_byte_size() > 1 && std::ranges::any_of(element.fields, has_other_type))
            throw Error{fmt::format("the array has type {}, but the kernel's struct has fields of other types.",
                                    npy.scalar->get_name()),
                        Hint{"Save an array of records."}};
        return parse_raw_array(convert_numbers(npy, *npy.scalar, *npy.scalar).bytes, element);
    }
    const size_t count = multiply_lengths(npy.shape);
    if (count > npy.data.size() || npy.data.size() != count * element.bytes)
        throw Error{fmt::format("expected {} records of {} bytes, the size of the kernel's struct; found {} bytes.",
                                count, element.bytes, npy.data.size()),
                    Hint{"Pad the records like the struct; --save with zeros:1 writes an example."}};
    return {count, npy.shape, std::string{npy.data}};
}

std::string format_npy_scalar(NumberType type) { return fmt::format("'<{}{}'", type.kind, type.scalar_bytes); }

std::string format_npy_record(const TypeLayout& element) {
    std::string fields;
    size_t end = 0;
    const auto pad_to = [&](size_t offset) {
        if (offset > end) fields += fmt::format("('', '|V{}'), ", offset - end);
    };
    for (const TypeField& field : element.fields) {
        pad_to(field.offset);
        const size_t lanes = field.element_count == 1
                                 ? field.type.lane_count
                                 : field.element_count * field.type.get_byte_size() / field.type.scalar_bytes;
        fields += fmt::format("('{}', {}{}), ", field.path.substr(1), format_npy_scalar(field.type),
                              lanes > 1 ? fmt::format(", ({},)", lanes) : "");
        end = field.offset + lanes * field.type.scalar_bytes;
    }
    pad_to(element.bytes);
    return fmt::format("[{}]", fields);
}

}  // namespace

std::optional<fs::path> get_fill_path(const std::string& fill) {
    if (fill.empty() || fill.starts_with("zeros:") || fill.starts_with("random:")) return std::nullopt;
    return fill;
}

ArrayData make_array(const std::string& fill, const TypeLayout& element, u64 max_bytes, const std::string& seed) {
    const auto make_size_error = [&] {
        return Error{
            fmt::format("{} exceeds the device's maximum buffer size of {}.", fill, format_mebibytes(max_bytes))};
    };
    if (const auto path = get_fill_path(fill)) {
        std::error_code error_code;
        if (const u64 bytes = fs::file_size(*path, error_code); !error_code && bytes > max_bytes)
            throw make_size_error();
        const std::string file = read_file(*path);
        try {
            const bool is_npy = get_lower_extension(*path) == ".npy" || file.starts_with(npy_magic);
            ArrayData array = is_npy ? read_npy(file, element) : parse_raw_array(file, element);
            if (array.element_count == 0) throw Error{"the element count is 0."};
            return array;
        } catch (const Error& error) {
            throw Error{fmt::format("Cannot use {}: {}", fill, error.what())};
        }
    }
    auto shape = parse_lengths(fill.substr(fill.find(':') + 1), "xX");
    if (!shape || shape->empty() || multiply_lengths(*shape) == 0)
        throw UsageError{fmt::format("Invalid element count in '{}'.", fill),
                         Hint{"Use zeros:1000, random:1000 or zeros:64x64."}};
    std::ranges::reverse(*shape);
    const size_t count = multiply_lengths(*shape);
    if (count > max_bytes / element.bytes) throw make_size_error();
    return {count, *shape, fill.starts_with("random:") ? generate_random_elements(element, count, seed) : ""};
}

void save_array(const fs::path& path, const ArrayData& array, const TypeLayout& element) {
    if (get_lower_extension(path) != ".npy") return write_file_atomically(path, array.bytes);
    std::vector<size_t> shape = array.shape;
    const auto number = element.get_number_type();
    if (number && number->lane_count > 1) shape.push_back(number->lane_count);
    std::string header =
        fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},), }}",
                    number ? format_npy_scalar(*number) : format_npy_record(element), join_text(shape, ", "));
    header.append(63 - (header.size() + 10) % 64, ' ') += '\n';
    std::string file{npy_magic};
    file.append({1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)}).append(header);
    const size_t stored_bytes = number ? static_cast<size_t>(number->lane_count) * number->scalar_bytes : element.bytes;
    if (stored_bytes == element.bytes)
        file.append(array.bytes, 0, array.element_count * stored_bytes);
    else
        for (size_t i = 0; i < array.element_count; ++i) file.append(array.bytes, i * element.bytes, stored_bytes);
    write_file_atomically(path, file);
}

}  // namespace clview::detail
