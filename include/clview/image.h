// Images in host memory, and writing them to files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace clview {

// `values` has the shape (height, width, channel_count), with the top row first.
template <typename Value>
struct BasicImage {
    int width = 0;
    int height = 0;
    int channel_count = 0;
    std::vector<Value> values;

    [[nodiscard]] bool empty() const { return values.empty(); }

    [[nodiscard]] Value at(int x, int y, int channel = 0) const {
        if (x < 0 || x >= width || y < 0 || y >= height || channel < 0 || channel >= channel_count)
            throw std::out_of_range{"The pixel or channel index is outside the image."};
        return values.at((static_cast<std::size_t>(y) * width + x) * channel_count + channel);
    }

    bool operator==(const BasicImage&) const = default;
};

// Linear values. With four channels, the colour is premultiplied by alpha.
using Image = BasicImage<float>;

// sRGB-encoded RGB or RGBA, with straight alpha.
using SrgbImage = BasicImage<std::uint8_t>;

// Arbitrary output variables, by name.
using AovImages = std::map<std::string, Image>;

// Writes an .exr file with 32-bit channels, and one layer for each of `aovs`. All images have the same size and 1, 3 or
// 4 channels. The file is replaced atomically. Throws UsageError for an invalid image or extension, and Error for an
// I/O failure.
void save_image(const std::filesystem::path& path, const Image& image, const AovImages& aovs = {});

// Writes a .png or .jpg file in the same way. A JPEG is composited over white.
void save_image(const std::filesystem::path& path, const SrgbImage& image);

}  // namespace clview
