#include <algorithm>
#include <array>
#include <optional>
#include <thread>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfThreading.h>

#include <fmt/core.h>

#include "core/text.h"
#include "io/image/image_codecs.h"
#include "io/limits.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

void initialize_exr_library() {
    [[maybe_unused]] static const bool is_initialized = [] {
        Imf::setGlobalThreadCount(static_cast<int>(std::min(std::thread::hardware_concurrency(), 8U)));
        Imf::Header::setMaxImageSize(max_image_side, max_image_side);
        Imf::Header::setMaxTileSize(max_image_side, max_image_side);
        return true;
    }();
}

// Reads luminance or luminance-chroma channels, which only Imf::RgbaInputFile converts to RGB.
void read_luminance_exr(Imf::IStream& stream, FloatImage& image) {
    Imf::RgbaInputFile file{stream};
    const Imath::Box2i window = file.dataWindow();
    std::vector<Imf::Rgba> row(image.size.width);
    file.setFrameBuffer(row.data() - window.min.x, 1, 0);
    for (int y = 0; y < image.size.height; ++y) {
        file.readPixels(window.min.y + y);
        ensure_row_count(image, y + 1);
        for (int x = 0; x < image.size.width; ++x)
            image.at(x, y) = {float{row[x].r}, float{row[x].g}, float{row[x].b}, float{row[x].a}};
    }
}

struct ExrColorLayer {
    int part_index = 0;
    std::array<std::string, 4> channel_names;  // red, green, blue and alpha; empty for luminance
    bool has_alpha = false;
    int priority = 0;
};

// `name` is a layer name, such as "ViewLayer.Combined", or a part name.
bool is_beauty_layer_name(std::string_view name) {
    constexpr std::array<std::string_view, 9> names{"",    "combined", "composite",  "beauty", "rgba",
                                                    "rgb", "main",     "finalimage", "c"};
    return std::ranges::contains(names, to_lower_case(name.substr(name.rfind('.') + 1)));
}

// In file order.
std::vector<ExrColorLayer> list_exr_color_layers(const Imf::MultiPartInputFile& file) {
    constexpr std::array<std::array<const char*, 4>, 3> spellings{
        {{"R", "G", "B", "A"}, {"r", "g", "b", "a"}, {"red", "green", "blue", "alpha"}}};
    constexpr int top_priority = 4;
    std::vector<ExrColorLayer> layers;
    for (int part_index = 0; part_index < file.parts(); ++part_index) {
        const Imf::Header& header = file.header(part_index);
        const Imf::ChannelList& channels = header.channels();
        if (file.parts() == 1 && channels.findChannel("R") == nullptr && channels.findChannel("Y") != nullptr)
            return {{.has_alpha = channels.findChannel("A") != nullptr}};
        for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
            const std::string name = channel.name();
            const std::string prefix = name.substr(0, name.rfind('.') + 1);
            const auto* const suffixes = std::ranges::find_if(
                spellings, [&](const auto& spelling) { return name == prefix + spelling.front(); });
            if (suffixes == spellings.end()) continue;
            ExrColorLayer layer{.part_index = part_index};
            for (int i = 0; i < 4; ++i) layer.channel_names[i] = prefix + (*suffixes)[i];
            layer.has_alpha = channels.findChannel(layer.channel_names[3]) != nullptr;
            const std::string layer_name = !prefix.empty()    ? prefix.substr(0, prefix.size() - 1)
                                           : header.hasName() ? header.name()
                                                              : "";
            layer.priority = prefix.empty() && file.parts() == 1
                                 ? top_priority
                                 : (is_beauty_layer_name(layer_name) ? 2 : 0) + (layer.has_alpha ? 1 : 0);
            layers.insert(layer.priority == top_priority ? layers.begin() : layers.end(), layer);
        }
    }
    if (layers.empty()) {
        std::string names;
        const Imf::ChannelList& channels = file.header(0).channels();
        for (auto channel = channels.begin(); channel != channels.end(); ++channel)
            names += (names.empty() ? "" : ",") + std::string{channel.name()};
        throw Error{fmt::format("EXR attribute 'channels' is {}; expected R, G and B, or Y.", quote_input(names))};
    }
    return layers;
}

Size get_exr_window_size(const Imath::Box2i& window, size_t file_bytes, u64 max_pixels_per_byte) {
    return validate_image_size(1LL + window.max.x - window.min.x, 1LL + window.max.y - window.min.y, file_bytes,
                               max_pixels_per_byte);
}

void read_exr_color_layer(Imf::MultiPartInputFile& file, const ExrColorLayer& layer, FloatImage& image) {
    Imf::InputPart part{file, layer.part_index};
    const Imath::Box2i window = part.header().dataWindow();
    Imf::FrameBuffer frame;
    for (int i = 0; i < 4; ++i)
        frame.insert(layer.channel_names[i], Imf::Slice::Make(Imf::FLOAT, &image.pixels[0][i], window,
                                                              sizeof(glm::vec4), 0, 1, 1, i == 3 ? 1 : 0));
    part.setFrameBuffer(frame);
    constexpr int strip_height = 256;  // the largest block height of any compression method
    for (int top = 0; top < image.size.height; top += strip_height) {
        const int end = std::min(top + strip_height, image.size.height);
        ensure_row_count(image, end);
        part.readPixels(window.min.y + top, window.min.y + end - 1);
    }
}

void copy_to_display_window(const FloatImage& data, const Imf::Header& header, FloatImage& display) {
    const Imath::Box2i& from = header.dataWindow();
    const Imath::Box2i& to = header.displayWindow();
    for (int y = std::max(from.min.y, to.min.y); y <= std::min(from.max.y, to.max.y); ++y)
        for (int x = std::max(from.min.x, to.min.x); x <= std::min(from.max.x, to.max.x); ++x)
            display.at(x - to.min.x, y - to.min.y) = data.at(x - from.min.x, y - from.min.y);
}

std::optional<glm::mat3> read_exr_primaries_matrix(const Imf::Header& header) {
    if (!Imf::hasChromaticities(header)) return std::nullopt;
    const Imf::Chromaticities& xy = Imf::chromaticities(header);
    return compute_primaries_matrix(
        {{xy.red.x, xy.red.y}, {xy.green.x, xy.green.y}, {xy.blue.x, xy.blue.y}, {xy.white.x, xy.white.y}});
}

}  // namespace

FloatImage decode_exr(std::string_view bytes, ImageMetadata& metadata) {
    initialize_exr_library();
    Imf::StdISStream stream;
    stream.str(std::string{bytes});
    Imf::MultiPartInputFile file{stream};
    const std::vector<ExrColorLayer> layers = list_exr_color_layers(file);
    const auto layer = std::ranges::max_element(layers, {}, &ExrColorLayer::priority);
    const Imf::Header& header = file.header(layer->part_index);
    if (!file.partComplete(layer->part_index))
        throw Error{fmt::format(
            "truncated file: EXR part {} has an incomplete offset table; expected an entry for every pixel block.",
            layer->part_index)};
    auto image = reserve_image<FloatImage>(get_exr_window_size(header.dataWindow(), bytes.size(), 1 << 14));
    ensure_row_count(image, 1);
    if (layer->channel_names[0].empty()) {
        stream.seekg(0);
        read_luminance_exr(stream, image);
    } else {
        read_exr_color_layer(file, *layer, image);
    }

    metadata.color_space.primaries_matrix = read_exr_primaries_matrix(header);
    metadata.pixel_aspect_ratio = header.pixelAspectRatio();
    metadata.is_premultiplied = true;
    metadata.is_reframed = layer != layers.begin() || header.dataWindow() != header.displayWindow();
    if (header.dataWindow() == header.displayWindow()) return image;
    FloatImage display{get_exr_window_size(header.displayWindow(), bytes.size(), 1 << 17),
                       {0, 0, 0, layer->has_alpha ? 0 : 1}};
    copy_to_display_window(image, header, display);
    return display;
}

std::string encode_exr(const std::vector<ExrLayer>& layers, ExrPrecision precision, double pixel_aspect_ratio) {
    initialize_exr_library();
    const Size size = layers.at(0).image->size;
    Imf::Header header{size.width, size.height, static_cast<float>(pixel_aspect_ratio)};
    header.zipCompressionLevel() = 1;
    Imf::FrameBuffer frame;
    std::vector<std::vector<Imath::half>> half_planes;  // OpenEXR converts sample types only when reading
    for (const ExrLayer& layer : layers) {
        for (int i = 0; i < static_cast<int>(layer.channels.size()); ++i) {
            const std::string name = (layer.name.empty() ? "" : layer.name + ".") + layer.channels[i];
            if (precision == ExrPrecision::single) {
                frame.insert(name, Imf::Slice::Make(Imf::FLOAT, &layer.image->pixels[0][i], header.dataWindow(),
                                                    sizeof(glm::vec4)));
            } else {
                std::vector<Imath::half>& plane = half_planes.emplace_back();
                plane.reserve(size.get_area());
                for (const glm::vec4& pixel : layer.image->pixels)
                    plane.emplace_back(std::clamp<float>(pixel[i], -HALF_MAX, HALF_MAX));
                frame.insert(name, Imf::Slice::Make(Imf::HALF, plane.data(), header.dataWindow()));
            }
            header.channels().insert(name, Imf::Channel{frame[name].type});
        }
    }
    Imf::StdOSStream stream;
    {
        Imf::OutputFile file{stream, header};
        file.setFrameBuffer(frame);
        file.writePixels(size.height);
    }
    return stream.str();
}

}  // namespace clview::detail
