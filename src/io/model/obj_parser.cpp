#include "io/model/obj_parser.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <utility>

#include <tbb/info.h>
#include <tbb/parallel_pipeline.h>

#include "io/limits.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

// The vertex count before a block is unknown during parallel parsing, so a negative index is stored as an offset from
// the block's first vertex, plus this bias.
constexpr i32 relative_bias = -(1 << 30);

struct ParsedObjBlock {
    ObjBlock block;
    ObjVertices vertices;
    std::vector<std::string> material_libraries;
    std::set<std::string> unknown_keywords;
    size_t line_count = 0;
    std::string malformed_line;   // line `line_count` of the block
    std::string expected_syntax;  // of malformed_line
};

std::string describe_obj_syntax(std::string_view keyword) {
    if (keyword == "v") return "three numbers after \"v\"";
    if (keyword == "vt") return "one to three numbers after \"vt\"";
    return fmt::format("nonzero indices V[/VT[/VN]] with a magnitude of at most {}", max_mesh_elements);
}

class ObjBlockParser {
public:
    explicit ObjBlockParser(std::string_view text) : scanner_{text} {}

    ParsedObjBlock parse_block() && {
        parsed_.block.runs.emplace_back();
        for (; !scanner_.is_at_end(); scanner_.skip_line()) {
            ++parsed_.line_count;
            Scanner line = scanner_;
            if (scanner_.is_line_exhausted() || parse_statement(scanner_.read_word())) continue;
            parsed_.malformed_line = line.read_rest_of_line();
            parsed_.expected_syntax = describe_obj_syntax(to_lower_case(Scanner{parsed_.malformed_line}.read_word()));
            break;
        }
        return std::move(parsed_);
    }

private:
    bool parse_statement(std::string_view keyword) {
        if (keyword == "v") return parse_position();
        if (keyword == "f") return parse_element(ObjElement::flat_face);
        if (keyword == "vt") return parse_numbers(parsed_.vertices.uvs.emplace_back(0)) >= 1;
        if (keyword == "vn") return parse_normal();
        if (keyword == "l") return parse_element(ObjElement::line);
        if (keyword == "p") return parse_element(ObjElement::point);
        if (keyword == "o" || keyword == "g") {
            start_run().object = scanner_.read_rest_of_line();
        } else if (keyword == "usemtl") {
            start_run().material = scanner_.read_rest_of_line();
        } else if (keyword == "s") {
            u32 group = 0;
            if (!scanner_.read_number(group) && to_lower_case(scanner_.read_word()) == "on") group = 1;
            start_run().smoothing_group = group;
        } else if (keyword == "mtllib") {
            parsed_.material_libraries.emplace_back(scanner_.read_rest_of_line());
        } else if (const std::string lower = to_lower_case(keyword); lower != keyword) {
            return parse_statement(lower);
        } else if (parsed_.unknown_keywords.size() < 8) {
            parsed_.unknown_keywords.emplace(keyword.substr(0, 20));
        }
        return true;
    }

    // Returns the number of values read, or -1 if one has trailing characters, such as a decimal comma.
    template <typename Vector>
    int parse_numbers(Vector& vector) {
        int count = 0;
        for (; count < Vector::length() && scanner_.read_number(vector[count]); ++count)
            if (!scanner_.is_at_word_end()) return -1;
        return count;
    }

    bool parse_position() {
        ObjVertices& vertices = parsed_.vertices;
        glm::dvec3 exact{0};
        glm::vec3& rounded = vertices.positions.emplace_back();
        for (int axis = 0; axis < 3; ++axis)
            if (!scanner_.read_coordinate(exact[axis], rounded[axis]) || !scanner_.is_at_word_end()) return false;
        record_residual(vertices.residuals, vertices.positions.size() - 1, exact, rounded);
        if (glm::vec3 color;
            !scanner_.is_line_exhausted() && parse_numbers(color) == 3) {  // a single fourth number is a weight
            vertices.colors.resize(vertices.positions.size(), glm::vec3{1});
            vertices.colors.back() = color;
        }
        return true;
    }

    // Exporters write degenerate normals in many forms ("-1.#IND"), so an unparsable normal becomes zero.
    bool parse_normal() {
        glm::vec3& vector = parsed_.vertices.normals.emplace_back();
        if (parse_numbers(vector) != 3) vector = glm::vec3{0};
        return true;
    }

    bool parse_index(ObjBlock::Attribute attribute, size_t face_vertex, size_t defined) {
        i32 written = 0;
        if (!scanner_.read_adjacent_number(written) || written == 0) return attribute != ObjBlock::position;
        if (static_cast<u64>(std::abs(static_cast<long long>(written))) > max_mesh_elements) return false;
        std::vector<i32>& indices = parsed_.block.vertex_indices[attribute];
        if (indices.size() < face_vertex) indices.resize(face_vertex, ObjBlock::absent);
        indices.push_back(written > 0 ? written - 1 : static_cast<i32>(defined) + written + relative_bias);
        return true;
    }

    bool parse_element(ObjElement kind) {
        ObjBlock& block = parsed_.block;
        const size_t first = block.vertex_indices[ObjBlock::position].size();
        size_t face_vertex = first;
        for (; !scanner_.is_line_exhausted(); ++face_vertex) {
            if (!parse_index(ObjBlock::position, face_vertex, parsed_.vertices.positions.size())) return false;
            if (scanner_.consume_character('/') && !parse_index(ObjBlock::uv, face_vertex, parsed_.vertices.uvs.size()))
                return false;
            if (scanner_.consume_character('/') &&
                !parse_index(ObjBlock::normal, face_vertex, parsed_.vertices.normals.size()))
                return false;
        }
        check_limit(face_vertex - first, max_polygon_vertices, "vertex count of an element");
        if (kind == ObjElement::flat_face && block.vertex_indices[ObjBlock::normal].size() > first)
            kind = ObjElement::face_with_normals;
        if (block.runs.back().kind != kind) start_run().kind = kind;
        ObjRun& run = block.runs.back();
        if (run.element_count++ == 0) {
            run.first_element = block.element_sizes.size();
            run.first_face_vertex = first;
        }
        run.face_vertex_count += face_vertex - first;
        block.element_sizes.push_back(static_cast<u16>(face_vertex - first));
        return true;
    }

    ObjRun& start_run() {
        std::vector<ObjRun>& runs = parsed_.block.runs;
        if (runs.back().element_count > 0) runs.push_back({.kind = runs.back().kind});
        return runs.back();
    }

    Scanner scanner_;
    ParsedObjBlock parsed_;
};

// Concatenates the blocks in file order, and resolves relative indices and the state inherited from earlier blocks.
class ObjBlockJoiner {
public:
    explicit ObjBlockJoiner(LoadContext& context) : context_{context} {}

    void add_block(ParsedObjBlock parsed) {
        line_count_ += parsed.line_count;
        if (!parsed.malformed_line.empty())
            throw Error{fmt::format("line {} is {}; expected {}.", line_count_, quote_input(parsed.malformed_line),
                                    parsed.expected_syntax)};
        unknown_keywords_.merge(parsed.unknown_keywords);
        const std::array<size_t, 3> base_indices = get_attribute_counts();
        for (size_t attribute = 0; attribute < 3; ++attribute) {
            parsed.block.vertex_indices[attribute].shrink_to_fit();
            for (i32& index : parsed.block.vertex_indices[attribute]) {
                if (index == ObjBlock::absent) continue;
                if (index < 0) index += static_cast<i32>(base_indices[attribute]) - relative_bias;
                if (index < 0)
                    throw Error{fmt::format("a relative '{}' index resolves to {}; expected at least 1.",
                                            std::array{"v", "vt", "vn"}[attribute], index + 1)};
                required_counts_[attribute] = std::max(required_counts_[attribute], static_cast<size_t>(index) + 1);
            }
        }
        for (ObjRun& run : parsed.block.runs) {
            run.object = object_ = run.object.value_or(object_);
            run.material = material_ = run.material.value_or(material_);
            run.smoothing_group = smoothing_group_ = run.smoothing_group.value_or(smoothing_group_);
        }
        std::erase_if(parsed.block.runs, [](const ObjRun& run) { return run.face_vertex_count == 0; });

        ObjVertices& all = file_.vertices;
        if (!parsed.vertices.colors.empty()) all.colors.resize(all.positions.size(), glm::vec3{1});
        if (!parsed.vertices.residuals.empty()) all.residuals.resize(all.positions.size());
        all.positions.append_range(parsed.vertices.positions);
        all.residuals.append_range(parsed.vertices.residuals);
        all.colors.append_range(parsed.vertices.colors);
        all.uvs.append_range(parsed.vertices.uvs);
        all.normals.append_range(parsed.vertices.normals);
        file_.material_libraries.append_range(parsed.material_libraries);
        check_limit(std::ranges::max(get_attribute_counts()), max_mesh_elements, "vertex count");
        file_.blocks.push_back(std::move(parsed.block));
    }

    ObjFile finish_file() && {
        const std::array<size_t, 3> defined = get_attribute_counts();
        if (defined[0] == 0) throw Error{"vertex count is 0; expected at least one \"v\" statement."};
        if (required_counts_[0] > defined[0])
            throw Error{fmt::format("a vertex index is {}; expected at most {}, the vertex count.", required_counts_[0],
                                    defined[0])};
        for (const ObjBlock::Attribute attribute : {ObjBlock::uv, ObjBlock::normal})
            if (required_counts_[attribute] > defined[attribute])
                remove_undefined_indices(attribute, defined[attribute]);
        for (const std::string& keyword : unknown_keywords_)
            context_.add_warning(fmt::format("The OBJ statement \"{}\" is not supported.", keyword));
        return std::move(file_);
    }

private:
    [[nodiscard]] std::array<size_t, 3> get_attribute_counts() const {
        return {file_.vertices.positions.size(), file_.vertices.uvs.size(), file_.vertices.normals.size()};
    }

    void remove_undefined_indices(ObjBlock::Attribute attribute, size_t defined) {
        context_.add_warning(fmt::format("Out-of-range {} indices are ignored: the largest is {}; expected at most {}.",
                                         attribute == ObjBlock::uv ? "UV" : "normal", required_counts_[attribute],
                                         defined));
        for (ObjBlock& block : file_.blocks)
            std::ranges::replace_if(
                block.vertex_indices[attribute], [&](i32 index) { return index >= static_cast<i32>(defined); },
                ObjBlock::absent);
    }

    LoadContext& context_;
    ObjFile file_;
    std::array<size_t, 3> required_counts_{};
    std::set<std::string> unknown_keywords_;
    size_t line_count_ = 0;
    std::string object_;
    std::string material_;
    u32 smoothing_group_ = 0;
};

// The length of the prefix of `text` that consists of complete statements. A final CR is excluded, as an LF may follow.
size_t find_last_statement_end(std::string_view text) {
    for (size_t end = text.size(); end-- > 2;) {
        const bool line_ends = text[end - 1] == '\n' || (text[end - 1] == '\r' && text[end] != '\n');
        const std::string_view line = text.substr(0, end - 1);
        if (line_ends && !line.ends_with('\\') && !line.ends_with("\\\r")) return end;
    }
    return 0;
}

}  // namespace

ObjFile parse_obj(LoadContext& context) {
    constexpr size_t block_bytes = 1 << 19;
    std::ifstream file{context.path, std::ios::binary};
    if (!file) throw Error{std::generic_category().message(errno) + "."};
    const auto file_bytes = static_cast<double>(fs::file_size(context.path));
    size_t bytes_read = 0;
    std::string remainder;

    const auto read_block = [&](tbb::flow_control& control) {
        std::string text = std::exchange(remainder, {});
        if (!file) {
            control.stop();
            return text;
        }
        const size_t remainder_size = text.size();
        check_limit(remainder_size, 8 * block_bytes, "length of an unterminated line in bytes");
        text.resize(remainder_size + block_bytes);
        file.read(text.data() + remainder_size, block_bytes);
        if (file.bad()) throw Error{std::generic_category().message(errno) + "."};
        text.resize(remainder_size + static_cast<size_t>(file.gcount()));
        if (bytes_read == 0) text.erase(0, text.size() - strip_byte_order_mark(text).size());
        bytes_read += static_cast<size_t>(file.gcount());
        context.report_geometry_progress(0.8 * static_cast<double>(bytes_read) / file_bytes);
        const size_t complete_size = file ? find_last_statement_end(text) : text.size();
        remainder = text.substr(complete_size);
        text.resize(complete_size);
        return text;
    };
    ObjBlockJoiner joiner{context};
    using Mode = tbb::filter_mode;
    tbb::parallel_pipeline(
        3 * static_cast<size_t>(tbb::info::default_concurrency()),
        tbb::make_filter<void, std::string>(Mode::serial_in_order, read_block) &
            tbb::make_filter<std::string, ParsedObjBlock>(
                Mode::parallel, [](const std::string& text) { return ObjBlockParser{text}.parse_block(); }) &
            tbb::make_filter<ParsedObjBlock, void>(
                Mode::serial_in_order, [&](ParsedObjBlock parsed) { joiner.add_block(std::move(parsed)); }));
    return std::move(joiner).finish_file();
}

}  // namespace clview::detail
