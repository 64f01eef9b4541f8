#include <numeric>

#include "compute/device_selection.h"
#include "core/error.h"
#include "io/array_file.h"
#include "user_kernel/workbench_support.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;

// Follows version 1.0 of NumPy's format specification.
std::string make_npy_file(const std::string& type, const std::string& shape, const std::string& data,
                          const char* fortran_order = "False") {
    const std::string header =
        "{'descr': " + type + ", 'fortran_order': " + fortran_order + ", 'shape': " + shape + ", }\n";
    return std::string{"\x93NUMPY\x01\x00", 8} + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(Arrays, RunsSaxpyOnRawFiles) {
    write_scratch_file("k.cl",
                       "__kernel void saxpy(const int n, const float a, __global const float* x, __global float* y) {\n"
                       "    int i = get_global_id(0);\n    if (i < n) y[i] += a * x[i];\n}");
    std::vector<float> x(1001);
    std::iota(x.begin(), x.end(), 0.0F);
    write_scratch_file("x.bin", to_byte_string(x));
    run_render("k.cl --buffer x=x.bin --buffer y=x.bin --set a=2 --save y=y.bin");
    for (float& value : x) value *= 3;
    EXPECT_EQ(from_byte_string<float>(read_scratch_file("y.bin")), x);
    expect_render_error("k.cl --buffer y=zeros:4", 2, "reads the buffer 'x', which has no data");
    expect_render_error("k.cl --buffer y=zeros:4 --buffer x=zeros:4 --save z=z.bin", 2, "has no buffer 'z'");
    expect_render_error("k.cl --buffer y=zeros:99999999999999 --buffer x=zeros:4", 1, "maximum buffer size");
}

TEST(Arrays, ReducesDoublesInLocalMemory) {
    if (!select_device("auto").has_double) GTEST_SKIP() << "the device has no doubles";
    write_scratch_file("k.cl", R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
        typedef double real;
        kernel void sum(global const real* values, global real* sums, local real* scratch, real scale) {
            const int i = get_local_id(0);
            scratch[i] = scratch[i + get_local_size(0)] = values[get_global_id(0)];
            for (int step = get_local_size(0); step > 0; step /= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (i < step) scratch[i] += scratch[i + step];
            }
            if (i == 0) sums[get_group_id(0)] = scale * scratch[0];
        })");
    write_scratch_file("v.npy", make_npy_file("'<f8'", "(2048,)", to_byte_string(std::vector(2048, 1 + 0x1p-40))));
    run_render(
        "k.cl --buffer values=v.npy --buffer sums=zeros:64 --local 32 --set scratch=64 --set scale=0.1 --save "
        "sums=s.npy");
    const std::string file = read_scratch_file("s.npy");
    EXPECT_THAT(file, HasSubstr("{'descr': '<f8', 'fortran_order': False, 'shape': (64,), }"));
    EXPECT_EQ(from_byte_string<double>(file.substr(128)), std::vector(64, 0.1 * 64 * (1 + 0x1p-40)));
}

TEST(Arrays, StructsUseCompilerLayoutWithOneParameterPerField) {
    write_scratch_file("k.cl", R"(#define TRAIL 2
        struct Wind { float2 push; };
        typedef struct {
            char steps;  // @default 3
        #ifdef ABSENT
            long absent;
        #endif
            struct Wind wind;
            float weights[TRAIL];
        } Rules;
        typedef struct __attribute__((aligned(32))) Particle { uchar kind; float3 position; } Particle;
        kernel void move(global Particle* particles, Rules rules, constant Rules* more) {
            global Particle* p = particles + get_global_id(0);
            p->position = (float3)(rules.wind.push * rules.steps, rules.weights[1] + more->steps);
        })");
    const std::string values = " --set rules.wind.push=1,2 --set rules.weights[1]=7 --set more.steps=-1";
    run_render("k.cl --buffer particles=random:5 --save particles=p.npy" + values);
    EXPECT_THAT(read_scratch_file("p.npy"),
                HasSubstr("[('kind', '<u1'), ('', '|V15'), ('position', '<f4', (3,)), ('', '|V4'), ]"));
    run_render("k.cl --buffer particles=p.npy --save particles=p.bin" + values);
    const std::vector<float> floats = from_byte_string<float>(read_scratch_file("p.bin"));
    ASSERT_EQ(floats.size(), 5U * 8);
    EXPECT_EQ((std::array{floats[36], floats[37], floats[38]}), (std::array{3.0F, 6.0F, 6.0F}));
    expect_render_error("k.cl --buffer particles=zeros:1 --set rules.steps=300", 2,
                        "has type char, which cannot represent 300");
}

TEST(Arrays, MatrixShapeSetsGlobalSizeWidthAndHeight) {
    write_scratch_file("k.cl",
                       R"(kernel void transpose(global const float* in, global float* out, int width, int height) {
    out[get_global_id(0) * height + get_global_id(1)] = in[get_global_id(1) * width + get_global_id(0)];
})");
    write_scratch_file("a.npy", make_npy_file("'<f4'", "(2, 3)", to_byte_string<float>({1, 2, 3, 4, 5, 6})));
    run_render("k.cl --buffer in=a.npy --save out=t.bin");
    EXPECT_EQ(from_byte_string<float>(read_scratch_file("t.bin")), (std::vector<float>{1, 4, 2, 5, 3, 6}));
    expect_render_error("k.cl --buffer in=random:6", 2, "Give --range");
}

ArrayData load_npy_array(const std::string& file, NumberType type) {
    write_scratch_file("a.npy", file);
    return make_array(get_scratch_directory() / "a.npy", make_number_layout(type), 1000, "");
}

TEST(ArrayFiles, ConvertsToElementType) {
    const ArrayData vectors =
        load_npy_array(make_npy_file("'<f8'", "(2, 1, 3)", to_byte_string<double>({1, 2, 3, 4, 5, 6})), {'f', 4, 3});
    EXPECT_EQ(from_byte_string<float>(vectors.bytes), (std::vector<float>{1, 2, 3, 0, 4, 5, 6, 0}));
    EXPECT_EQ(vectors.shape, (std::vector<size_t>{2, 1}));
    EXPECT_EQ(from_byte_string<int>(load_npy_array(make_npy_file("'>i2'", "(1,)", "\xFF\xFE"), {'i'}).bytes),
              std::vector{-2});
}

TEST(ArrayFiles, RejectsInvalidNpyFiles) {
    for (const auto& [file, expected_message] : std::map<std::string, std::string>{
             {make_npy_file("'<f4'", "(1,)", to_byte_string<float>({0.5F})), "value 0.5 is not representable"},
             {make_npy_file("'<i4'", "(9,)", "1234"), "truncated file"},
             {make_npy_file("'<i4'", "(99999999999, 99999999999)", "1234"), "truncated file"},
             {make_npy_file("'<i4'", "(1, 1)", "1234", "True"), "'fortran_order' is True"},
             {make_npy_file("'|O'", "(1,)", "12345678"), "neither a real number type"},
             {make_npy_file("[('a', '<i2')]", "(1,)", "12"), "expected 1 records of 4 bytes"},
             {"plain text, not NumPy", "not a .npy file"}})
        EXPECT_THAT([&bytes = file] { load_npy_array(bytes, {'i'}); },
                    testing::ThrowsMessage<Error>(HasSubstr(expected_message)));
}

}  // namespace
}  // namespace clview::detail
