#include "job/film_file.h"

#include <bit>
#include <cstring>
#include <fstream>

#include <fmt/core.h>

#include "core/hash.h"
#include "core/json.h"

namespace clview::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view film_magic = "clview film ";
constexpr size_t checksum_length = 32;

std::string format_first_line(int format) { return fmt::format("{}{}\n", film_magic, format); }

std::string_view get_bytes(const FloatImage& image) {
    return {reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size() * sizeof(glm::vec4)};
}

FloatImage consume_image(std::string_view& bytes, Size size) {
    const size_t length = size.get_area() * sizeof(glm::vec4);
    if (bytes.size() < length)
        throw Error{fmt::format("truncated pixel data: expected {} bytes, found {}", length, bytes.size())};
    FloatImage image{size};
    std::memcpy(static_cast<void*>(image.pixels.data()), bytes.data(), length);
    bytes.remove_prefix(length);
    return image;
}

int parse_bounded_integer(const Json& value, std::string_view field, int low, int high) {
    if (!value.is_number_integer() || value < low || value > high)
        throw Error{fmt::format("header field '{}' is {}; expected an integer from {} to {}", field,
                                value.is_number() ? format_json(value) : std::string{"of type "} + value.type_name(),
                                low, high)};
    return value;
}

// `pixels` is empty to parse the header only.
TileFilm parse_tile(const Json& entry, Size size, std::optional<std::string_view>& pixels) {
    TileFilm tile{.seconds = entry.at("seconds"), .is_complete = entry.at("complete")};
    for (const Json& range : entry.at("ranges")) {
        const int first =
            parse_bounded_integer(range.at(0), "ranges", tile.ranges.empty() ? 0 : tile.ranges.back().end, max_samples);
        tile.ranges.push_back({first, parse_bounded_integer(range.at(1), "ranges", first + 1, max_samples)});
        tile.film.sample_count += tile.ranges.back().size();
    }
    if (tile.ranges.empty()) throw Error{"header field 'ranges' of a tile is empty"};
    tile.film.dropped_sample_count = entry.at("dropped");
    if (!pixels) return tile;
    tile.film.sums = consume_image(*pixels, size);
    if (entry.at("halves").get<bool>()) tile.film.half_buffer = consume_image(*pixels, size);
    return tile;
}

StoredFilm parse_film(std::string_view remaining, int format, bool has_pixels) {
    const std::string_view line = remaining.substr(0, remaining.find('\n'));
    const Json header = parse_json(line);
    std::optional<std::string_view> pixels;
    if (has_pixels) pixels = remaining.substr(std::min(line.size() + 1, remaining.size()));
    const auto parse_side = [&](const char* key, int minimum) {
        return parse_bounded_integer(header.at(key), key, minimum, max_image_dimension);
    };
    StoredFilm film{
        .fingerprint = {header.at("scene"), header.at("values").get<Values>(), format},
        .tiling = {{parse_side("width", 1), parse_side("height", 1)}, parse_side("tile", 1), parse_side("margin", 0)},
        .job_samples = parse_bounded_integer(header.at("job_samples"), "job_samples", 0, max_samples),
        .view = header.at("view")};
    for (const Json& entry : header.at("tiles")) {
        const int index = parse_bounded_integer(entry.at("index"), "index", 0, film.tiling.get_tile_count() - 1);
        film.tiles[index] = parse_tile(entry, film.tiling.get_tile(index).film_size, pixels);
    }
    if (film.tiles.empty()) throw Error{"header field 'tiles' is empty"};
    if (format == 1) {
        // A checkpoint of format 1 has its stop criteria among the values.
        if (film.fingerprint.values.contains(checkpoint_shard_key))
            film.unfinished_jobs.push_back(parse_stop_criteria(film.fingerprint.values));
        return film;
    }
    header.at("film_1_differences").get_to(film.fingerprint.film_1_differences);
    for (const Json& job : header.value("unfinished_jobs", Json::array()))
        film.unfinished_jobs.push_back(
            {parse_bounded_integer(job.at("samples"), "samples", 1, max_samples), job.at("seconds"), job.at("noise")});
    return film;
}

StoredFilm decode_film(const fs::path& path, std::string_view bytes, bool has_pixels) {
    if (!bytes.starts_with(film_magic)) throw Error{fmt::format("{} is not a clview film file.", path.string())};
    const int format = bytes.starts_with(format_first_line(1)) ? 1 : film_format;
    const std::string first_line = format_first_line(format);
    if (!bytes.starts_with(first_line))
        throw Error{
            fmt::format("{} has an unsupported film format version; expected 1 to {}.", path.string(), film_format)};
    try {
        if (!has_pixels) return parse_film(bytes.substr(first_line.size()), format, false);
        if (bytes.size() < first_line.size() + checksum_length)
            throw Error{fmt::format("truncated file of {} bytes", bytes.size())};
        const std::string_view body = bytes.substr(0, bytes.size() - checksum_length);
        if (!bytes.ends_with(compute_content_hash(body)))
            throw Error{"checksum mismatch; the file is truncated or modified"};
        return parse_film(body.substr(first_line.size()), format, true);
    } catch (const Json::exception& error) {
        throw Error{fmt::format("{} is corrupt: invalid header: {}.", path.string(), error.what())};
    } catch (const Error& error) {
        throw Error{fmt::format("{} is corrupt: {}.", path.string(), error.what())};
    }
}

// Tracks which file contributed each sample range of a tile.
class SampleOwners {
public:
    void add_range(const fs::path& path, Interval range) {
        for (const auto& [other, owner] : owned_ranges_)
            if (const Interval overlap{std::max(range.first, other.first), std::min(range.end, other.end)};
                overlap.size() > 0)
                throw Error{fmt::format("{} repeats samples {} to {} of {}.", path.string(), overlap.first,
                                        overlap.end - 1, owner.string()),
                            Hint{"List each film file once, and give each run its own --shard."}};
        owned_ranges_.emplace_back(range, path);
    }

    [[nodiscard]] std::vector<Interval> merge_ranges() {
        std::ranges::sort(owned_ranges_, {}, [](const auto& entry) { return entry.first.first; });
        std::vector<Interval> ranges;
        for (const auto& [range, owner] : owned_ranges_) {
            if (ranges.empty() || ranges.back().end != range.first) ranges.push_back(range);
            ranges.back().end = range.end;
        }
        return ranges;
    }

private:
    std::vector<std::pair<Interval, fs::path>> owned_ranges_;
};

}  // namespace

int StoredFilm::get_sample_count() const {
    int minimum = std::ssize(tiles) < tiling.get_tile_count() ? 0 : max_samples;
    for (const auto& entry : tiles) minimum = std::min(minimum, entry.second.film.sample_count);
    return minimum;
}

bool is_film_file(const fs::path& path) { return get_lower_extension(path) == ".film"; }

void write_film(const fs::path& path, const StoredFilm& film) {
    Json header{{"scene", film.fingerprint.scene_hash}, {"width", film.tiling.size.width},
                {"height", film.tiling.size.height},    {"tile", film.tiling.side},
                {"margin", film.tiling.margin},         {"job_samples", film.job_samples}};
    size_t pixel_bytes = 0;
    for (const auto& [index, tile] : film.tiles) {
        Json entry{{"index", index},
                   {"seconds", tile.seconds},
                   {"complete", tile.is_complete},
                   {"dropped", tile.film.dropped_sample_count},
                   {"halves", !tile.film.half_buffer.pixels.empty()}};
        for (const Interval& range : tile.ranges) entry["ranges"].push_back({range.first, range.end});
        header["tiles"].push_back(std::move(entry));
        pixel_bytes += get_bytes(tile.film.sums).size() + get_bytes(tile.film.half_buffer).size();
    }
    header["values"] = film.fingerprint.values;
    if (film.fingerprint.format > 1) header["film_1_differences"] = film.fingerprint.film_1_differences;
    for (const StopCriteria& job : film.unfinished_jobs)
        header["unfinished_jobs"].push_back({{"samples", job.samples}, {"seconds", job.seconds}, {"noise", job.noise}});
    header["view"] = film.view;

    std::string bytes = format_first_line(film.fingerprint.format);
    bytes += format_json(header) + "\n";
    bytes.reserve(bytes.size() + pixel_bytes + checksum_length);
    for (const auto& entry : film.tiles)
        bytes.append(get_bytes(entry.second.film.sums)).append(get_bytes(entry.second.film.half_buffer));
    bytes += compute_content_hash(bytes);
    write_file_atomically(path, bytes);
}

StoredFilm read_film(const fs::path& path) { return decode_film(path, read_file(path), true); }

StoredFilm read_film_header(const fs::path& path) {
    std::ifstream file;
    if (std::error_code ignored; fs::is_regular_file(path, ignored)) file.open(path, std::ios::binary);
    std::string first_line, header;
    if (!file.is_open() || !std::getline(file, first_line) || !std::getline(file, header))
        return read_film(path);  // throws with the cause
    return decode_film(path, first_line + "\n" + header, false);
}

StoredFilm merge_films(const std::vector<fs::path>& paths) {
    StoredFilm total;
    std::map<int, std::pair<fs::path, Fingerprint>> first_of_format;
    std::map<int, SampleOwners> owners;
    for (const fs::path& path : paths) {
        StoredFilm film = read_film(path);
        film.fingerprint.values.erase(checkpoint_shard_key);
        if (total.tiles.empty()) total = {film.fingerprint, film.tiling, 0, film.view};
        for (const auto& [format, first] : first_of_format) {
            std::string cause = describe_difference(film.fingerprint, first.second);
            if (cause.empty() && film.tiling != total.tiling) cause = "its tiling differs";
            if (!cause.empty())
                throw Error{
                    fmt::format("{} belongs to another job than {}: {}.", path.string(), first.first.string(), cause)};
        }
        first_of_format.try_emplace(film.fingerprint.format, path, film.fingerprint);
        if (film.fingerprint.format > total.fingerprint.format) total.fingerprint = film.fingerprint;
        total.job_samples = std::max(total.job_samples, film.job_samples);
        for (auto& [index, tile] : film.tiles) {
            for (const Interval& range : tile.ranges) owners[index].add_range(path, range);
            merge_film(total.tiles[index].film, std::move(tile.film));
            total.tiles[index].seconds += tile.seconds;
        }
    }
    for (auto& [index, tile] : total.tiles) tile.ranges = owners[index].merge_ranges();
    return total;
}

}  // namespace clview::detail
