// Mutation fuzzing of the parsers: each returns a valid result or throws Error.

#include <set>

#include <gmock/gmock.h>

#include "bad_input/fuzzer.h"
#include "compute/program_cache.h"
#include "core/hash.h"
#include "core/text.h"
#include "device_scene/packed_environment.h"
#include "io/array_file.h"
#include "io/image/environment_file.h"
#include "io/image/image_codecs.h"
#include "io/model/model.h"
#include "job/film_file.h"
#include "job/saved_view.h"
#include "settings/settings.h"

#include "support/program.h"
#include "user_kernel/parse/annotations.h"
#include "user_kernel/parse/prepared_source.h"
#include "user_kernel/workbench/gallery.h"

namespace clview::detail {
namespace {

// Each test bounds the fraction of rejected mutations from below, which shows that they reach the parser's checks.
void expect_rejected_fraction(const FuzzResult& result, double min_fraction) {
    EXPECT_GT(result.get_rejected_fraction(), min_fraction) << result.rejected_count << " of " << result.mutation_count;
}

TEST(Fuzz, AnnotationRewritePreservesLineCount) {
    FuzzResult total;
    for (const std::string& name : get_gallery_names()) {
        std::string text = get_gallery_source(name).text;
        if (const size_t at = text.find("#include"); at != std::string::npos) text.erase(at, text.find('\n', at) - at);
        total += fuzz_parser("k.cl", text, 100, [](const fs::path& path) {
            PreparedSource source{{.source = load_source_file(path)}, {}};
            for (const FunctionDefinition& kernel : source.annotated.kernels)
                for (const SourceDeclaration& argument : kernel.arguments)
                    if (const auto type = find_number_type(argument.type))
                        std::ignore = source.make_param(argument.name, *type, argument.annotations);
            UserKernel user_kernel;
            const std::string rewritten = source.rewrite_source(user_kernel).includes.at("rewritten").text;
            if (source.annotated.hooks.empty()) {
                EXPECT_EQ(std::ranges::count(rewritten, '\n'), source.expanded.lines.size());
            }
        });
    }
    expect_rejected_fraction(total, 0.05);
}

TEST(Fuzz, IncludeExpansionMapsEveryLine) {
    write_file_atomically(get_scratch_directory() / "once.h", "#pragma once\n#include \"k.cl\"\nint a;\n");
    const std::string seed =
        "#ifndef K\n#define K\n/* a\n */ #include \"once.h\" /* b\n */\n#if 0\n# include <gone.h>\n#endif\nchar c = "
        "'\"'; // \\\n#endif\n";
    const FuzzResult result = fuzz_parser("k.cl", seed, 1000, [](const fs::path& path) {
        const ExpandedSource source = expand_source({.source = load_source_file(path)});
        EXPECT_EQ(std::ranges::count(source.text, '\n'), source.lines.size());
        for (const SourceLine line : source.lines) EXPECT_LT(line.file, source.names.size());
        // The expander accepts any text, so a mutation that disables the include counts as rejected.
        if (!source.text.contains("int a;")) throw Error{"once.h is not included"};
    });
    expect_rejected_fraction(result, 0.4);
}

TEST(Fuzz, AcceptedViewsRoundTrip) {
    const std::string seed = R"({"clview_view": 1, "files": [{"path": "a.obj"}, "b.glb"], "environment": "sky",
        "values": {"camera.eye": [1, 2, 3], "camera.fov": 35, "film.filter": "box", "render.size": "64,48"}})";
    expect_rejected_fraction(fuzz_parser("view.json", seed, 1500,
                                         [](const fs::path& path) {
                                             const View view = load_view(path);
                                             resolve_settings({}, view.values);
                                             save_view(get_scratch_directory() / "again.json", view);
                                             EXPECT_EQ(load_view(get_scratch_directory() / "again.json").values,
                                                       view.values);
                                         }),
                             0.5);
}

TEST(Fuzz, CacheEntryIsIntactOrIgnored) {
    const ProgramCache cache{get_scratch_directory() / "cache"};
    cache.store_entry({{"name", "hash", "options", "device"}, {"binary", "log", ""}, 1});
    const FuzzResult result =
        fuzz_parser("entry.bin", read_file(cache.list_files().at(0).path), 1000, [](const fs::path& path) {
            const std::optional<CacheEntry> entry = ProgramCache::read_entry(path);
            if (!entry) throw Error{"cache miss"};
            EXPECT_EQ(entry->key.device, "device");
            EXPECT_EQ(entry->output.binary, "binary");
        });
    expect_rejected_fraction(result, 0.9);
}

// The checksum is recomputed, so that the mutations reach the parser.
TEST(Fuzz, FilmPixelCountsMatchTileSizes) {
    StoredFilm film{.tiling = {{3, 1}, 2, 0}, .job_samples = 8};
    for (const int tile : {0, 1})
        film.tiles[tile] = {{FloatImage{film.tiling.get_tile(tile).film_size}}, {{0, 2}, {4, 6}}};
    write_film(get_scratch_directory() / "seed.film", film);
    const std::string seed = read_file(get_scratch_directory() / "seed.film");
    expect_rejected_fraction(
        fuzz_parser("a.film", seed.substr(0, seed.size() - compute_content_hash("").size()), 1000,
                    [](const fs::path& path) {
                        write_file_atomically(path, read_file(path) + compute_content_hash(read_file(path)));
                        const StoredFilm read = merge_films({path});
                        for (const auto& [index, tile] : read.tiles)
                            EXPECT_EQ(tile.film.sums.pixels.size(), read.tiling.get_tile(index).film_size.get_area());
                    }),
        0.5);
}

TEST(Fuzz, ArrayByteSizeMatchesElementCount) {
    const TypeLayout element = make_number_layout({'f', 4, 2});
    save_array(get_scratch_directory() / "seed.npy", make_array("random:3x2", element, 1000, ""), element);
    expect_rejected_fraction(fuzz_parser("a.npy", read_file(get_scratch_directory() / "seed.npy"), 200,
                                         [&](const fs::path& path) {
                                             const ArrayData array = make_array(path, element, 1000, "");
                                             EXPECT_EQ(array.bytes.size(), array.element_count * element.bytes);
                                         }),
                             0.5);
}

void check_loaded_image(const fs::path& path) {
    const ByteImage image = read_byte_image(path);
    EXPECT_EQ(image.pixels.size(), image.size.get_area());
    EXPECT_LE(parse_exif_orientation(read_file(path)), 8);
}

void check_loaded_model(const fs::path& path) {
    const Model model = load_model({path});
    const Scene scene = model.pose ? model.pose(0, 0.3) : model.scene;
    for (const Instance& instance : scene.instances) {
        ASSERT_LT(instance.material, scene.materials.size());
        const Mesh& mesh = *scene.meshes.at(instance.mesh);
        for (const size_t count :
             {mesh.normals.size(), mesh.colors.size(), mesh.uvs[0].size(), mesh.uvs[1].size(), mesh.tangents.size()})
            ASSERT_TRUE(count == 0 || count == mesh.positions.size());
        ASSERT_TRUE(std::ranges::all_of(mesh.triangles, [&](glm::uvec3 vertices) {
            return std::max({vertices.x, vertices.y, vertices.z}) < mesh.positions.size();
        }));
    }
}

TEST(Fuzz, PnmAndRadianceDecodersReturnValidImages) {
    const std::string radiance =
        std::string{"#?RADIANCE\n\n-Y 1 +X 8\n\2\2"} + '\0' + "\10\210a\210b\10abcdefgh\210\200";
    for (const std::string& seed :
         {radiance, std::string{"P1\n# a\n3 2\n101 010"}, std::string{"P6 1 2 1023\n\1a\2b\3c\1d\2e\3f"}}) {
        ASSERT_GT(decode_byte_image(seed, "").size.get_area(), 1);
        expect_rejected_fraction(fuzz_parser("a.pnm", seed, 300, check_loaded_image), 0.5);
    }
}

TEST(Fuzz, ModelReadersReturnValidMeshes) {
    const std::vector<std::pair<std::string, std::string>> seeds{
        {"a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\ns 1\nf 1/1/1 2/1/1 3/1/1 -1/1/1\nl 1 2\n"},
        {"a.stl", "solid a\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendsolid\n"},
        {"a.ply",
         "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nelement face 1\n"
         "property list uchar int vertex_indices\nend_header\n0 0\n1 0\n0 1\n3 0 1 2\n"},
        {"a.gltf",
         R"({"asset": {}, "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5121, "count": 3}],
            "bufferViews": [{"buffer": 0, "byteLength": 9}], "buffers": [{"uri": "data:,aaabaaaba"}]})"}};
    for (const auto& [name, seed] : seeds) {
        SCOPED_TRACE(name);
        expect_rejected_fraction(fuzz_parser(name, seed, 200, check_loaded_model), 0.5);
    }
}

// The file name and the decompressed contents.
std::pair<fs::path, std::string> read_public_file(const fs::path& file) {
    if (file.extension() != ".xz") return {file.filename(), read_file(file)};
    return {file.stem(), RunningProgram{{"xz", "-dc", file}}.wait_for_exit().out};
}

bool is_sidecar_file(const fs::path& file) { return file.extension() == ".bin" || file.extension() == ".mtl"; }

// Copies the models and sidecar files of the directory of `file` to the scratch directory. Returns the model that reads
// `file`.
fs::path copy_sibling_files(const fs::path& file) {
    fs::path model;
    for (const fs::path& other : fs::directory_iterator{file.parent_path()}) {
        fs::path name = other.filename();
        if (other.extension() == ".xz")
            write_file_atomically(get_scratch_directory() / (name = other.stem()), read_public_file(other).second);
        else if (is_sidecar_file(other) || is_model_file(other))
            fs::copy_file(other, get_scratch_directory() / name);
        if (is_model_file(name) && (model.empty() || name.stem() == file.stem())) model = name;
    }
    return get_scratch_directory() / model;
}

void check_environment_and_image(const fs::path& path) {
    if (path.extension() == ".hdr" || path.extension() == ".exr")
        std::ignore = pack_environment(load_environment(path));
    check_loaded_image(path);
}

// Each file is truncated to half once. Small files get more rounds of mutation, because they load quickly.
TEST(Fuzz, PublicFilesLoadOrAreRejected) {
    SKIP_WITHOUT_SHARED_FILES();
    FuzzResult total;
    for (const fs::path& file :
         std::set<fs::path>{fs::recursive_directory_iterator{get_shared_directory() / "data"}, {}}) {
        if (fs::is_directory(file) || file.extension() == ".txt" || file.extension() == ".md") continue;
        SCOPED_TRACE(file);
        fs::remove_all(get_scratch_directory());
        const auto [name, seed] = read_public_file(file);
        const fs::path model = is_image_file(name) ? "" : copy_sibling_files(file);
        ASSERT_TRUE(is_image_file(name) || is_model_file(model));
        const auto check_file = [&model](const fs::path& path) {
            is_image_file(path) ? check_environment_and_image(path)
                                : check_loaded_model(is_sidecar_file(path) ? model : path);
        };
        total += {.mutation_count = 1,
                  .rejected_count = is_rejected(name, seed.substr(0, seed.size() / 2), check_file) ? 1 : 0};
        total += fuzz_parser(name, seed, seed.size() < 30'000 ? 12 : 1, check_file);
    }
    EXPECT_GT(total.rejected_count, 200);
    expect_rejected_fraction(total, 0.5);
}

}  // namespace
}  // namespace clview::detail
