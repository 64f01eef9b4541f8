#include "film/film.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>

namespace clview::detail {
namespace {

float get_filter_radius(const FilmSettings& settings) {
    if (settings.filter == PixelFilter::box) return 0.5F;
    return settings.filter == PixelFilter::preview ? 1.5F : settings.filter_radius;
}

// Every filter is separable; this is its 1D profile.
float evaluate_filter(PixelFilter filter, float distance, float radius) {
    constexpr float alpha = 2;
    switch (filter) {
        case PixelFilter::box: return 1;
        case PixelFilter::preview: return distance < 0.5F ? 1 : 0.1F;  // sharp, but fills unsampled pixels
        case PixelFilter::gaussian: break;
    }
    return std::exp(-alpha * distance * distance) - std::exp(-alpha * radius * radius);
}

std::vector<float> make_filter_table(PixelFilter filter, float radius) {
    const auto profile = [&](int cell) {
        return evaluate_filter(filter, (static_cast<float>(cell) + 0.5F) * radius / FILTER_TABLE_SIDE, radius);
    };
    std::vector<float> table;
    for (int row = 0; row < FILTER_TABLE_SIDE; ++row)
        for (int column = 0; column < FILTER_TABLE_SIDE; ++column) table.push_back(profile(row) * profile(column));
    return table;
}

}  // namespace

glm::vec2 sample_filter(const FilmSettings& settings, glm::vec2 u) {
    constexpr int cell_count = 96;
    const float radius = get_filter_radius(settings), width = 2 * radius / cell_count;
    std::vector<float> cdf{0};
    for (int cell = 0; cell < cell_count; ++cell) {
        const float distance = std::abs((static_cast<float>(cell) + 0.5F) * width - radius);
        cdf.push_back(cdf.back() + evaluate_filter(settings.filter, distance, radius));
    }
    const auto sample_axis = [&](float u_axis) {
        const float target = u_axis * cdf.back();
        const auto above = std::upper_bound(cdf.begin() + 1, cdf.end() - 1, target);
        const float fraction = (target - above[-1]) / (*above - above[-1]);
        return (static_cast<float>(above - cdf.begin() - 1) + fraction) * width - radius;
    };
    return {sample_axis(u.x), sample_axis(u.y)};
}

ProgramRequest make_film_program_request(const DeviceInfo& device) {
    ProgramRequest request{.name = "film", .source = load_embedded_source("film/film.cl")};
    if (device.max_image_size.get_area() > 0) request.defines.emplace("FILM_IMAGES", "1");
    return request;
}

Film::Film(Context& context, Size size, const FilmSettings& settings)
    : context_{&context},
      shape_{.width = size.width, .height = size.height},
      sums_{context, "film", size.get_area()},
      dropped_count_{context, "film", 1},
      filter_table_{context, "film", size_t{FILTER_TABLE_SIDE} * FILTER_TABLE_SIDE} {
    const Program program = context.get_program(make_film_program_request(context.get_device()));
    clear_ = {context, program, "film_clear", "clear"};
    add_ = {context, program, "film_add", "film"};
    gather_ = {context, program, "film_gather", "film"};
    resolve_ = {context, program, "film_resolve", "resolve"};
    clear(settings);
}

void Film::set_filter(const FilmSettings& settings) {
    filter_ = settings.filter;
    shape_.filter_radius = get_filter_radius(settings);
    shape_.pixel_radius = static_cast<i32>(std::ceil(shape_.filter_radius - 0.5F));
    const std::vector<float> table = make_filter_table(filter_, shape_.filter_radius);
    filter_table_.write(table);
    SplatHeader header{.shape = shape_};
    std::ranges::copy(table, header.table);
    splat_header_ = {*context_, "film", std::span{&header, 1}};
}

void Film::clear(const FilmSettings& settings, bool keep_half_buffer) {
    if (settings.filter != filter_ || get_filter_radius(settings) != shape_.filter_radius) set_filter(settings);
    if (splats_.get_byte_count() > 0) clear_splats();
    if (keep_half_buffer == half_buffer_.empty())
        half_buffer_ = {*context_, "film", keep_half_buffer ? sums_.size() : 0};
    clear_sums();
    batch_count_ = 0;
}

void Film::clear_sums() {
    clear_.launch(sums_.size(), sums_, dropped_count_, static_cast<u32>(sums_.size()));
    if (!half_buffer_.empty()) half_buffer_.fill_zero();
    sample_count_ = 0;
    merged_dropped_count_ = 0;
}

void Film::clear_splats() {
    splats_.fill_zero();
    splat_header_.copy_to(splats_);
}

void Film::add_tiles(const Buffer<CameraSample>& samples, const Buffer<u32>& run_offsets, TileBatch batch,
                     float weight) {
    const Buffer<glm::vec4> half_buffer = batch_count_++ % 2 == 1 ? half_buffer_ : Buffer<glm::vec4>{};
    gather_.launch(make_pixel_range(size()), sums_, half_buffer, dropped_count_, samples, run_offsets, batch, weight,
                   filter_table_, shape_, filter_ == PixelFilter::box ? 1 : 0);
    sample_count_ += static_cast<int>(batch.mean_samples);
}

void Film::add_raw_film(const RawFilm& other) {
    if (other.sums.size != size())
        throw std::logic_error{"Film::add_raw_film: other is " + to_string(other.sums.size) + "; expected " +
                               to_string(size())};
    const Buffer<glm::vec4> other_sums{*context_, "film", other.sums.pixels};
    add_.launch(sums_.size(), sums_, other_sums, static_cast<u32>(sums_.size()));
    if (!half_buffer_.empty() && !other.half_buffer.pixels.empty()) {
        other_sums.write(other.half_buffer.pixels);
        add_.launch(sums_.size(), half_buffer_, other_sums, static_cast<u32>(sums_.size()));
    }
    sample_count_ += other.sample_count;
    merged_dropped_count_ += other.dropped_sample_count;
}

RawFilm Film::read_raw_film() const {
    RawFilm raw{
        .sums = FloatImage{size()}, .sample_count = sample_count_, .dropped_sample_count = read_dropped_sample_count()};
    sums_.read(raw.sums.pixels);
    if (half_buffer_.empty()) return raw;
    raw.half_buffer = FloatImage{size()};
    half_buffer_.read(raw.half_buffer.pixels);
    return raw;
}

RawFilm Film::take_raw_film() {
    RawFilm raw = read_raw_film();
    clear_sums();
    return raw;
}

const RawBuffer& Film::get_splat_buffer() {
    if (splats_.get_byte_count() == 0) {
        splats_ = {*context_, "film", sizeof(SplatHeader) + sums_.size() * SPLAT_WORDS_PER_PIXEL * sizeof(u32)};
        clear_splats();
    }
    return splats_;
}

void Film::resolve(const Buffer<glm::vec4>& linear, float splat_scale) {
    if (linear.size() < sums_.size())
        throw std::logic_error{"Film::resolve: linear has " + std::to_string(linear.size()) + " pixels; expected " +
                               to_string(size())};
    resolve_.launch(sums_.size(), linear, sums_, splats_, splat_scale, static_cast<u32>(sums_.size()));
}

u64 Film::read_dropped_sample_count() const {
    u32 splats = 0;
    if (splats_.get_byte_count() > 0) splats_.read_bytes(&splats, sizeof splats, offsetof(SplatHeader, dropped), true);
    return u64{dropped_count_.read()[0]} + splats + merged_dropped_count_;
}

}  // namespace clview::detail
