// Checks each gallery kernel against an independently computed result.
#include <complex>

#include <glm/glm.hpp>

#include "compute/device_selection.h"
#include "core/color.h"
#include "user_kernel/parse/octree.h"
#include "user_kernel/workbench/gallery.h"
#include "user_kernel/workbench_support.h"

namespace clview::detail {
namespace {

// For the camera that test_view specifies.
glm::dvec3 compute_ray_direction(glm::dvec3 eye, Size size, int x, int y) {
    const glm::dvec3 forward = glm::normalize(-eye);
    const glm::dvec3 right = glm::normalize(glm::cross(forward, {0, 1, 0}));
    const double unit = 2 * std::tan(glm::radians(20.0)) / size.height;
    return glm::normalize(forward + unit * ((x + 0.5 - size.width / 2.0) * right -
                                            (y + 0.5 - size.height / 2.0) * glm::cross(right, forward)));
}

constexpr glm::dvec3 test_eye{3, 2, 5};
const std::string test_view = " --eye 3,2,5 --target 0,0,0 --fov 40 --samples 1 --set show=distance --size 48x32";

void for_each_pixel(Size size, const std::function<void(int, int)>& visit) {
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x) visit(x, y);
}

template <typename Pixel>
Pixel get_clamped_pixel(const Image<Pixel>& image, int x, int y) {
    return image.at(std::clamp(x, 0, image.size.width - 1), std::clamp(y, 0, image.size.height - 1));
}

TEST(Gallery, MandelboxMatchesDistanceEstimator) {
    const auto estimate_distance = [](glm::dvec3 c) {
        glm::dvec3 z = c;
        double derivative = 1;
        for (int i = 0; i < 12; ++i) {
            for (int axis = 0; axis < 3; ++axis)
                z[axis] = z[axis] > 1 ? 2 - z[axis] : z[axis] < -1 ? -2 - z[axis] : z[axis];
            const double radius = glm::length(z);
            const double fold = radius < 0.5 ? 4 : radius < 1 ? 1 / (radius * radius) : 1;
            z = -1.7 * fold * z + c;
            derivative = 1.7 * fold * derivative + 1;
        }
        return (glm::length(z) - 2.7) / derivative;
    };
    const FloatImage distances = render_float_image("--kernel mandelbox --set scale=-1.7" + test_view);
    int hit_count = 0;
    for_each_pixel(distances.size, [&](int x, int y) {
        const double distance = distances.at(x, y).r;
        const glm::dvec3 direction = compute_ray_direction(test_eye, distances.size, x, y);
        hit_count += distance > 0 ? 1 : 0;
        EXPECT_TRUE(distance == 0 || estimate_distance(test_eye + distance * direction) < 0.012 * distance)
            << x << " " << y;
        for (int step = 0; step < 50; ++step)
            ASSERT_GT(estimate_distance(test_eye + (distance > 0 ? distance : 10) * step / 50 * direction), 0);
    });
    EXPECT_GT(hit_count, 500);
}

TEST(Gallery, TiledMandelboxMatchesUntiled) {
    const std::string command = "--kernel mandelbox --size 50x30 --samples 2 --filter gaussian";
    const FloatImage untiled = render_float_image(command);
    EXPECT_TRUE(render_float_image(command + " --set render.tile=17").pixels == untiled.pixels);
    EXPECT_FALSE(render_float_image(command + " --set light=-6,8,3").pixels == untiled.pixels);
}

TEST(Gallery, MandelbrotUsesDoublePrecision) {
    if (!select_device("auto").has_double) GTEST_SKIP() << "the device has no doubles";
    const FloatImage counts = render_float_image(
        "--kernel mandelbrot --size 32x32 --samples 1 --set show=count --set view.pan=0.24,-0.4 --set view.zoom=1e10");
    int matching_count = 0;
    for_each_pixel(counts.size, [&](int x, int y) {
        const std::complex<long double> c{(x - 15.5L) / 32e10L * 2.5L, 1 - (y - 15.5L) / 32e10L * 2.5L};  // around i
        std::complex<long double> z;
        int count = 0;
        for (; count < 300 && std::abs(z) < 16; ++count) z = z * z + c;
        matching_count += counts.at(x, y).r == static_cast<float>(count) ? 1 : 0;
    });
    EXPECT_GE(matching_count, 1020);
}

TEST(Gallery, OctreeMatchesBruteForceIntersection) {
    std::vector<glm::u8vec4> voxels = from_byte_string<glm::u8vec4>(make_random_bytes(1200));
    for (glm::u8vec4& voxel : voxels) voxel = {voxel.x % 16, voxel.y % 16, voxel.z % 16, 1};
    voxels.insert(voxels.end(), {{0, 0, 0, 1}, {15, 15, 15, 1}});
    const auto count = static_cast<u32>(voxels.size());
    const std::string chunks = "SIZE" + to_byte_string<u32>({12, 0, 16, 16, 16}) + "XYZI" +
                               to_byte_string<u32>({4 + 4 * count, 0, count}) + to_byte_string(voxels);
    write_scratch_file("cloud.vox", "VOX " + to_byte_string<u32>({150}) + "MAIN" +
                                        to_byte_string<u32>({0, static_cast<u32>(chunks.size())}) + chunks);

    const FloatImage distances = render_float_image("--kernel octree cloud.vox" + test_view);
    for_each_pixel(distances.size, [&](int x, int y) {
        const glm::dvec3 direction = compute_ray_direction(test_eye, distances.size, x, y);
        double nearest = 0;
        for (const glm::u8vec4 voxel : voxels) {
            const glm::dvec3 low = glm::dvec3{voxel.x, voxel.z, 15 - voxel.y} / 8.0 - 1.0;  // the file's Z is up
            const glm::dvec3 entries = glm::min((low - test_eye) / direction, (low + 0.125 - test_eye) / direction);
            const glm::dvec3 exits = glm::max((low - test_eye) / direction, (low + 0.125 - test_eye) / direction);
            const double entry = std::max({entries.x, entries.y, entries.z});
            if (entry < std::min({exits.x, exits.y, exits.z}) && (nearest == 0 || entry < nearest)) nearest = entry;
        }
        EXPECT_NEAR(distances.at(x, y).r, nearest, 1e-4) << x << " " << y;
    });
}

TEST(Gallery, GeneratedTerrainContainsTorus) {
    const std::vector<u32> words = from_byte_string<u32>(load_octree({})->bytes);
    ASSERT_EQ(words[0], 10U);
    for (int y = 400; y < 1024; ++y) {
        u32 word = 8;
        for (int level = 9; static_cast<int>(word) > 0; --level)
            word = words[word + (level == 9 ? 5 : 0) + 2 * (y >> level & 1)];
        EXPECT_EQ(word != 0, std::abs(y - 560) < 36) << y;
    }
}

TEST(Gallery, AffineFlameIsSierpinskiTriangle) {
    const FloatImage flame =
        render_float_image("--kernel flame --size 80x80 --samples 1 --filter box --set effect.preset=sierpinski");
    glm::dvec3 total{0};
    double top = 0;
    for_each_pixel(flame.size, [&](int x, int y) {
        total += glm::dvec3{flame.at(x, y)};
        top += y < 40 ? flame.at(x, y).r : 0;
    });
    const double mean_red = (1 + 0.05 + 1) / 3;
    EXPECT_NEAR(total.r, 0.01 * 80 * 80 * mean_red, 0.3);
    // a third of the points, with half their colour from that map
    EXPECT_NEAR(top, 0.01 * 80 * 80 / 3 * (1 + mean_red) / 2, 0.2);
    EXPECT_EQ(flame.at(40, 50).r, 0);  // the central triangle is empty
}

TEST(Gallery, BlurMatchesDirectConvolution) {
    const ByteImage input = write_noise_image("in.png", {41, 30});
    const ByteImage blurred = render_byte_image("--kernel blur in.png --set sigma=2");
    for_each_pixel(input.size, [&](int x, int y) {
        glm::dvec2 sum{0};
        for_each_pixel({13, 13}, [&](int i, int j) {
            sum += std::exp(-((i - 6) * (i - 6) + (j - 6) * (j - 6)) / 8.0) *
                   glm::dvec2{get_clamped_pixel(input, x + i - 6, y + j - 6).g, 1};
        });
        ASSERT_NEAR(blurred.at(x, y).g, sum.x / sum.y, 1);  // each pass rounds once
    });
}

TEST(Gallery, SharpenAndEdgesMatchStencils) {
    const ByteImage input = write_noise_image("in.png", {20, 15});
    const auto get_linear_color = [&](int x, int y) {
        const glm::vec3 encoded = glm::vec3{get_clamped_pixel(input, x, y)} / 255.0F;
        return glm::vec3{linear_from_srgb(encoded.r), linear_from_srgb(encoded.g), linear_from_srgb(encoded.b)};
    };
    const FloatImage sharp = render_float_image("--kernel sharpen in.png");
    const FloatImage edges = render_float_image("--kernel edges in.png");
    for_each_pixel(input.size, [&](int x, int y) {
        const auto get_luminance = [&](int dx, int dy) { return luminance(get_linear_color(x + dx, y + dy)); };
        EXPECT_NEAR(luminance(sharp.at(x, y)),
                    5 * get_luminance(0, 0) - get_luminance(1, 0) - get_luminance(-1, 0) - get_luminance(0, 1) -
                        get_luminance(0, -1),
                    1e-5);
        const float gradient_x = get_luminance(1, -1) + 2 * get_luminance(1, 0) + get_luminance(1, 1) -
                                 get_luminance(-1, -1) - 2 * get_luminance(-1, 0) - get_luminance(-1, 1);
        const float gradient_y = get_luminance(-1, 1) + 2 * get_luminance(0, 1) + get_luminance(1, 1) -
                                 get_luminance(-1, -1) - 2 * get_luminance(0, -1) - get_luminance(1, -1);
        EXPECT_NEAR(edges.at(x, y).r, std::hypot(gradient_x, gradient_y) / 4, 1e-5);
    });
}

TEST(Gallery, AnaglyphAndMorphologyMatchFfmpeg) {
    write_scratch_file("in.raw", make_random_bytes(size_t{40} * 20 * 3 * 2));
    const auto run_gallery_kernel = [](const std::string& options) {
        return run_render("in.raw --raw 40x20:rgb24 -o - --kernel " + options).out;
    };
    const auto run_ffmpeg_filter = [](const std::string& filters) {
        return run_ffmpeg("-f rawvideo -s 40x20 -pix_fmt rgb24 -i in.raw -vf " + filters +
                          " -f rawvideo -pix_fmt rgb24 -");
    };
    EXPECT_TRUE(run_gallery_kernel("anaglyph") == run_ffmpeg_filter("stereo3d=sbsl:arcc"));
    EXPECT_TRUE(run_gallery_kernel("morphology") == run_ffmpeg_filter("format=gbrp,erosion,erosion,dilation,dilation"));
    EXPECT_TRUE(run_gallery_kernel("morphology --set operation=close") ==
                run_ffmpeg_filter("format=gbrp,dilation,dilation,erosion,erosion"));
}

TEST(Gallery, ReactionDiffusionMatchesHostIntegration) {
    const std::string command = "--kernel reaction-diffusion --size 192x192 --save chemicals=state.bin ";
    run_render(command + "--set speed=0");
    Image<glm::dvec2> state{{64, 64}};
    std::ranges::copy(from_byte_string<glm::vec2>(read_scratch_file("state.bin")), state.pixels.begin());
    ASSERT_GT(std::ranges::count(state.pixels, glm::dvec2{0.5}), 0);
    for (int step = 0; step < 3 * 16; ++step) {
        const Image<glm::dvec2> previous = state;
        for_each_pixel(state.size, [&](int x, int y) {
            const glm::dvec2 c = previous.at(x, y);
            const glm::dvec2 laplacian = get_clamped_pixel(previous, x - 1, y) + get_clamped_pixel(previous, x + 1, y) +
                                         get_clamped_pixel(previous, x, y - 1) + get_clamped_pixel(previous, x, y + 1) -
                                         4.0 * c;
            state.at(x, y) += glm::dvec2{0.2 * laplacian.x - c.x * c.y * c.y + 0.0545 * (1 - c.x),
                                         0.1 * laplacian.y + c.x * c.y * c.y - (0.0545 + 0.062) * c.y};
        });
    }
    run_render(command + "--frames 2");
    const std::vector<glm::vec2> actual = from_byte_string<glm::vec2>(read_scratch_file("state.bin"));
    for (size_t i = 0; i < actual.size(); ++i) ASSERT_NEAR(actual[i].y, state.pixels[i].y, 1e-4);
}

// A floor around the origin, with UVs from 0 to 1.
const std::string floor_obj =
    "v -100 0 -100\nv -100 0 100\nv 100 0 100\nv 100 0 -100\nvt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\nf 1/1 2/2 3/3 4/4\n";
const std::string floor_view = " --eye 0.5,1,0 --target 0.5,0,0 --up 0,0,-1 --fov 0.1 --size 4x4 --filter box";

double compute_mean_red(const FloatImage& image) {
    double sum = 0;
    for (const glm::vec4 pixel : image.pixels) sum += pixel.r;
    return sum / static_cast<double>(image.pixels.size());
}

TEST(Gallery, AmbientOcclusionAtWallIsOneHalf) {
    write_scratch_file("corner.obj",
                       floor_obj + "v 0.4 0 -100\nv 0.4 0 100\nv 0.4 100 100\nv 0.4 100 -100\nf 5 6 7 8\n");
    EXPECT_NEAR(
        compute_mean_red(render_float_image("--kernel ao corner.obj --samples 1000 --set reach=2" + floor_view)), 0.5,
        0.016);
}

TEST(ModelKernels, TraceRayReturnsNormalUvAndMaterial) {
    write_scratch_file("red.mtl", "newmtl red\nKd 0.75 0 0\nKs 0 0 0\n");
    write_scratch_file("floor.obj", "mtllib red.mtl\nusemtl red\n" + floor_obj);
    write_scratch_file("k.cl", R"(#include "clview_model.h"
        kernel void k(global float4* out, MODEL, int2 size, int frame) {
            const Model model = OPEN_MODEL;
            SurfacePoint p;
            const float t = trace_ray(&model, (Ray){(float3)(50, 3, 0), (float3)(0, -1, 0)}, &p);
            out[pixel_index(size)] = (float4)(t, p.normal.y, p.uv.x, p.base_color.x);
        })");
    EXPECT_LT(glm::distance(render_float_image("floor.obj k.cl --size 1x1").pixels[0], {3, 1, 0.75, 0.75}), 1e-5);
}

TEST(ModelKernels, PortableTraversalMatchesX86) {
    write_scratch_file("ao.cl", "#undef __x86_64__\n#undef __SSE__\n#undef __AVX__\n#undef __AVX2__\n" +
                                    get_gallery_source("ao").text);
    const std::string view = " --size 32x18 --samples 1 --set tinted=on";
    const FloatImage portable = render_float_image("ao.cl" + view), native = render_float_image("--kernel ao" + view);
    int mismatch_count = 0;
    for_each_pixel(native.size, [&](int x, int y) {
        mismatch_count += glm::distance(portable.at(x, y), native.at(x, y)) > 1e-3 ? 1 : 0;
    });
    EXPECT_LE(mismatch_count, 2);  // a grazing ray may round either way
}

TEST(Gallery, SkyIsImportanceSampled) {
    write_scratch_file("floor.obj", floor_obj);
    const std::string command =
        "--kernel sky floor.obj --clay 0.5 --reference --samples 64 --set sun_elevation=30 --set sun_strength=";
    const double gain = compute_mean_red(render_float_image(command + "20" + floor_view)) -
                        compute_mean_red(render_float_image(command + "0" + floor_view));
    // The sun covers 0.06% of the sphere, so 1024 paths reach this accuracy only with environment importance sampling.
    EXPECT_NEAR(gain, 0.5 / M_PI * 20 * 0.5, 0.1);
}

TEST(Gallery, SurfaceHookSetsAlbedo) {
    write_scratch_file("white.mtl", "newmtl white\nKd 0.8 0.8 0.8\nKs 0 0 0\n");
    write_scratch_file("floor.obj", "mtllib white.mtl\nusemtl white\n" + floor_obj);
    const FloatImage marble = render_float_image(
        "--kernel surface floor.obj --env 1,1,1 --reference --samples 256 --set turbulence=0 --set vein_width=0 --set "
        "frequency=200" +
        floor_view);
    EXPECT_NEAR(compute_mean_red(marble), 0.8 * (0.5 + 0.5 * std::sin(200 * 0.5 / std::sqrt(2e4))), 0.015);
}

}  // namespace
}  // namespace clview::detail
