// Partitions an environment map into rectangles of nearly uniform radiance. The tables fit in cache at any map
// resolution, and a one-texel sun still gets its own rectangle.
#include "device_scene/packed_environment.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include <tbb/parallel_for.h>
#include <glm/vec2.hpp>

#include "core/color.h"
#include "device_scene/greedy_split.h"

namespace clview::detail {
namespace {

struct EnvironmentRegion {
    glm::ivec2 low{0};
    glm::ivec2 high{0};
    double area = 0;              // as a fraction of the sphere
    double squared_integral = 0;  // of luminance
    double gain = -1;             // of the best split
    int split_axis = 0;
    int split_position = 0;

    // Sampling regions in proportion to this weight minimizes variance.
    [[nodiscard]] double get_weight() const { return std::sqrt(area * std::max(squared_integral, 0.0)); }
};

// The mean square of the linear interpolation from a to b.
float compute_mean_square(float a, float b) { return (a * a + a * b + b * b) / 3; }

// The magnitude stays below 1, so that the pdf is never 0.
float compute_slope(float a, float b) { return 0.99F * (b - a) / (a + b + 1e-30F); }

// Each cell lies between four texel centers of the map, upsampled to `size`.
class EnvironmentPartitioner {
public:
    EnvironmentPartitioner(const FloatImage& map, Size size)
        : map_{&map}, size_{size}, squares_{{size.width, size.height + 1}} {
        tbb::parallel_for(0, size.height + 1, [&](int y) {
            const std::vector<float> above = get_luminance_row(y - 1), below = get_luminance_row(y);
            const auto column = [&](int x) { return std::sqrt(compute_mean_square(above[x], below[x])); };
            float right = column(0);
            for (int x = 0; x < size.width; ++x) {
                const float left = std::exchange(right, column(x + 1 < size.width ? x + 1 : 0));
                squares_.at(x, y) = compute_mean_square(left, right);
            }
        });
        for (int y = 0; y <= size.height + 1; ++y)
            versines_.push_back(1 - std::cos(std::numbers::pi * std::clamp((y - 0.5) / size.height, 0.0, 1.0)));
    }

    [[nodiscard]] Size get_cell_grid_size() const { return squares_.size; }

    // `compact` penalizes regions of large angular extent, so that a cluster tends to be fully visible or fully
    // occluded.
    [[nodiscard]] std::vector<EnvironmentRegion> partition(const EnvironmentRegion& root, size_t count,
                                                           bool compact) const {
        return split_greedily(evaluate_region(root.low, root.high, compact), count,
                              [&](const EnvironmentRegion& region) {
                                  glm::ivec2 first_high = region.high, second_low = region.low;
                                  first_high[region.split_axis] = second_low[region.split_axis] = region.split_position;
                                  return std::pair{evaluate_region(region.low, first_high, compact),
                                                   evaluate_region(second_low, region.high, compact)};
                              });
    }

    [[nodiscard]] EnvironmentPatch make_patch(const EnvironmentRegion& region) const {
        const auto width = static_cast<float>(squares_.size.width);
        EnvironmentPatch patch{(static_cast<float>(region.low.x) + 0.5F) / width,
                               static_cast<float>(region.high.x - region.low.x) / width,
                               static_cast<float>(versines_[region.low.y]),
                               static_cast<float>(versines_[region.high.y] - versines_[region.low.y])};
        if (region.high - region.low != glm::ivec2{1}) return patch;
        const int x = region.low.x, y = region.low.y;
        patch.slopes[0] = compute_slope(get_luminance(x, y - 1) + get_luminance(x, y),
                                        get_luminance(x + 1, y - 1) + get_luminance(x + 1, y));
        patch.slopes[1] = compute_slope(get_luminance(x, y - 1) + get_luminance(x + 1, y - 1),
                                        get_luminance(x, y) + get_luminance(x + 1, y));
        return patch;
    }

    // Removes from the weight the variance that the patch's slopes already account for.
    [[nodiscard]] float compute_sloped_weight(const EnvironmentRegion& region) const {
        const EnvironmentPatch region_patch = make_patch(region);
        const auto gain = [](float slope) { return 1 + slope * slope / 3; };
        return static_cast<float>(region.get_weight()) /
               std::sqrt(gain(region_patch.slopes[0]) * gain(region_patch.slopes[1]));
    }

private:
    [[nodiscard]] float get_luminance(int x, int y) const {
        return luminance(map_->at(x % size_.width / (size_.width / map_->size.width),
                                  std::clamp(y, 0, size_.height - 1) / (size_.height / map_->size.height)));
    }

    // get_luminance(x, y) for all x, without per-texel divisions.
    [[nodiscard]] std::vector<float> get_luminance_row(int y) const {
        const glm::vec4* source = &map_->at(0, std::clamp(y, 0, size_.height - 1) / (size_.height / map_->size.height));
        const int copies = size_.width / map_->size.width;
        std::vector<float> values(size_.width);
        for (int x = 0; x < size_.width; x += copies) std::fill_n(&values[x], copies, luminance(*source++));
        return values;
    }

    [[nodiscard]] double compute_area(glm::ivec2 low, glm::ivec2 high) const {
        return (versines_[high.y] - versines_[low.y]) * (high.x - low.x) / (2.0 * squares_.size.width);
    }

    [[nodiscard]] double compute_cost(glm::ivec2 low, glm::ivec2 high, double squares, bool compact) const {
        const EnvironmentRegion region{low, high, compute_area(low, high), squares};
        const double angular_height = std::numbers::pi * (high.y - low.y) / squares_.size.height;
        const double angular_width = 4 * std::numbers::pi * region.area / angular_height;
        return region.get_weight() *
               (compact ? 0.02 + std::sqrt(angular_height * angular_height + angular_width * angular_width) : 1);
    }

    [[nodiscard]] EnvironmentRegion evaluate_region(glm::ivec2 low, glm::ivec2 high, bool compact) const {
        EnvironmentRegion region{low, high, compute_area(low, high)};
        std::array sums{std::vector<double>(high.x - low.x), std::vector<double>(high.y - low.y)};
        for (int y = low.y; y < high.y; ++y) {
            const double texel_area = compute_area({0, y}, {1, y + 1});
            const std::span squares{&squares_.at(low.x, y), sums[0].size()};
            for (size_t x = 0; x < squares.size(); ++x) sums[0][x] += texel_area * squares[x];
            region.squared_integral += sums[1][y - low.y] =
                texel_area * std::reduce(squares.begin(), squares.end(), 0.0);
        }
        const double unsplit_cost = compute_cost(low, high, region.squared_integral, compact);
        for (int axis = 0; axis < 2; ++axis) {
            double prefix_sum = 0;
            glm::ivec2 first_high = high, second_low = low;
            for (int position = low[axis] + 1; position < high[axis]; ++position) {
                prefix_sum += sums[axis][position - low[axis] - 1];
                first_high[axis] = second_low[axis] = position;
                const double gain = unsplit_cost - compute_cost(low, first_high, prefix_sum, compact) -
                                    compute_cost(second_low, high, region.squared_integral - prefix_sum, compact);
                if (gain > std::max(region.gain, 1e-9 * unsplit_cost))
                    region = {low, high, region.area, region.squared_integral, gain, axis, position};
            }
        }
        return region;
    }

    const FloatImage* map_;
    Size size_;
    Image<float> squares_;
    std::vector<double> versines_;  // of each row boundary
};

}  // namespace

PackedEnvironment pack_environment(Environment environment) {
    PackedEnvironment packed{.map = std::move(environment.map),
                             .tables = std::make_shared<EnvironmentTables>(),
                             .differs_from_film_1 = environment.differs_from_film_1};
    for (glm::vec4& texel : packed.map.pixels)
        for (int channel = 0; channel < 3; ++channel)
            if (!(texel[channel] >= 0 && texel[channel] < 1e18F)) texel[channel] = 0;

    const auto round_up_size = [](int size, int min_size) { return (min_size + size - 1) / size * size; };
    const EnvironmentPartitioner partitioner{
        packed.map, {round_up_size(packed.map.size.width, 64), round_up_size(packed.map.size.height, 32)}};
    const Size grid = partitioner.get_cell_grid_size();
    packed.patch_of_texel = Image<u16>{grid};
    const auto clusters = partitioner.partition({.high = {grid.width, grid.height}}, ENVIRONMENT_CLUSTERS, true);
    tbb::parallel_for(size_t{0}, clusters.size(), [&](size_t cluster) {
        std::array<float, BIN_COUNT> weights{};
        size_t index = cluster * BIN_COUNT;
        for (const EnvironmentRegion& region : partitioner.partition(clusters[cluster], BIN_COUNT, false)) {
            packed.brightness[cluster] += weights[index % BIN_COUNT] = partitioner.compute_sloped_weight(region);
            packed.tables->patches[index] = partitioner.make_patch(region);
            for (int y = region.low.y; y < region.high.y; ++y)
                std::fill_n(&packed.patch_of_texel.at(region.low.x, y), region.high.x - region.low.x,
                            static_cast<u16>(index));
            ++index;
        }
        packed.tables->patch_distributions[cluster] = make_distribution(weights.data());
    });
    return packed;
}

}  // namespace clview::detail
