#!/usr/bin/env bash
# Runs every built-in kernel on Oclgrind, which reports data races, invalid accesses and API misuse. It takes minutes.
#
#   scripts/oclgrind.sh build [CASE...]     after ./check, which builds the layer that reports the device as a GPU
# shellcheck disable=SC2317  # functions are called through the table of cases
set -euo pipefail
build=$(cd "$1" && pwd)
shift
kernels=$(cd "$(dirname "$0")/../kernels" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir vendors
echo /usr/lib/oclgrind/liboclgrind-rt-icd.so >vendors/oclgrind.icd
export OCL_ICD_VENDORS=$work/vendors XDG_CACHE_HOME=$work OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1
# Optimised or inlined code has LLVM intrinsics that Oclgrind does not know.
export OCLGRIND_BUILD_OPTIONS="-cl-opt-disable -Dalways_inline=unused -DMAX_LATTICE_POINTS=2"
# The instruction counts on standard output show which kernels ran.
export OCLGRIND_INST_COUNTS=1

printf 'P3 4 2 255\n%s\n' "$(seq 10 10 240)" >in.ppm
printf 'newmtl wall\nmap_Kd in.ppm\nKs 0 0 0\nnewmtl light\nKe 9 9 9\nKs 0 0 0\n' >room.mtl
{
    printf 'mtllib room.mtl\nvt 0 0\nvt 9 0\nvt 0 9\n'
    for i in $(seq 12); do
        printf 'usemtl %s\n' "$([ $((i % 4)) = 0 ] && echo light || echo wall)"
        printf 'v %s -9 -%s\nv 9 %s -%s\nv -%s 9 0\nf -3/1 -2/2 -1/3\n' "-$i" "$i" "$i" "$i" "$i"
    done
} >room.obj

# Every BSDF lobe and texture type on a semi-transparent sheet, in front of solid glass, under a spot light.
cat >glossy.gltf <<'END'
{"asset": {"version": "2.0"}, "images": [{"uri": "in.ppm"}], "textures": [{"source": 0}],
 "buffers": [{"uri": "data:,%00%00%00%09%00%00%00%09%00"}], "bufferViews": [{"buffer": 0, "byteLength": 9}],
 "accessors": [{"bufferView": 0, "componentType": 5121, "type": "VEC3", "count": 3}],
 "nodes": [{"mesh": 0}, {"mesh": 1, "translation": [0, 0, -1]}, {"mesh": 2, "translation": [0, 0, 1]},
           {"translation": [3, 3, 5], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
 "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot"}]}},
 "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 0, "COLOR_0": 0}, "material": 0}]},
            {"primitives": [{"attributes": {"POSITION": 0}, "material": 1}]},
            {"primitives": [{"attributes": {"POSITION": 0}, "material": 2}]}],
 "materials": [
  {"alphaMode": "BLEND", "normalTexture": {"index": 0}, "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0},
   "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.5], "metallicFactor": 0.5, "metallicRoughnessTexture": {"index": 0}},
   "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatNormalTexture": {"index": 0}},
                  "KHR_materials_sheen": {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.5},
                  "KHR_materials_anisotropy": {"anisotropyStrength": 1, "anisotropyTexture": {"index": 0}},
                  "KHR_materials_iridescence": {"iridescenceFactor": 1},
                  "KHR_materials_specular": {"specularColorTexture": {"index": 0}}}},
  {"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.3},
   "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1},
                  "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 1}}},
  {"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0},
   "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}]}
END

# A sky function is evaluated for two million texels, so this renames it and evaluates a few directions in a kernel.
{
    sed 's/^float3 sky(/float3 radiance(/' "$kernels/gallery/sky.cl"
    echo 'kernel void sample_sky(global float4* out, int2 size) {'
    echo '    const float3 direction = normalize((float3)(convert_float2(pixel_coordinates() - size / 2), 1));'
    echo '    out[pixel_index(size)] = (float4)(radiance(direction, 25, 30, 3, 0.45f), 1); }'
} >sky.cl

cat >bgra.cl <<'END'
kernel void copy(global const uchar4* in,  // @format bgra
                 global uchar4* out, int2 size) {
    out[get_global_id(1) * size.x + get_global_id(0)] = in[get_global_id(1) * size.x + get_global_id(0)];
}
END

as_gpu="env OPENCL_LAYERS=$build/libfault_layer.so FAULT_GL=refuse"
render="$build/clview render --set effect.timeout=86400 -o out.png"
trace="$build/clview render room.obj --env 1,1,1 --size 11x9 --samples 3 --bounces 2"
glossy="$build/clview render glossy.gltf --env in.ppm --eye 3,3,6 --target 3,3,0 --size 11x9 --samples 3 --bounces 4"
glossy+=" --set trace.denoise=false -o out.exr"
run_byte_shuffle() { $render in.ppm --kernel sharpen && mv out.png in.png && $render in.png bgra.cl; }
run_merge() {
    $trace --set trace.denoise=false --shard 0/2 -o 0.film && $trace --set trace.denoise=false --shard 1/2 -o 1.film &&
        "$build/clview" merge 0.film 1.film -o out.png
}
# clview would discard the helper's output.
run_trial() { "$build/clview-helper" --check-device 0 3</dev/null; }
declare -A cases=(
    [megakernel]="$trace --set scene.floor=true --set trace.denoise=false -o out.exr"
    [wavefront]="$as_gpu $trace -o out.exr"
    [preview]="$as_gpu $trace --kernel preview -o out.exr"
    [glossy-megakernel]="$glossy"
    [glossy-wavefront]="$as_gpu $glossy"
    [surface]="$trace --kernel surface --set trace.denoise=false -o out.exr"
    [sky]="$render sky.cl --size 7x5"
    [aov]="$trace --set trace.view=wireframe -o out.exr"
    [shadow-catcher]="$trace --set scene.floor=on --set env.backdrop=transparent -o out.png"
    [adaptive]="$build/clview render room.obj --env 1,1,1 --size 9x3 --samples 48 --bounces 1 --noise 0.001 -o out.exr"
    [counts]="$trace --set trace.view=samples --set render.exr_precision=half -o out.exr"
    [picking]="$build/integrator_tests --gtest_filter=AovPass.*"
    [guiding]="$build/integrator_tests --gtest_filter=PathGuiding.*"
    [history]="$build/integrator_tests --gtest_filter=Denoiser.ExcludesFirefliesFromHistory"
    [film]="$build/film_tests --gtest_filter=DisplayTransform.ImageAndFloat16*:Film.MergesRawFilm"
    [device-check]=run_trial
    [bytes]=run_byte_shuffle
    [merge]=run_merge
    [bake]="$build/clview bake room.obj --env 1,1,1 --size 7x5 --samples 1 --bounces 1 --allow-overlap -o out.exr"
    [ao]="$render room.obj --kernel ao --size 7x5 --samples 2"
    [mandelbox]="$render --kernel mandelbox --size 7x5 --samples 2 --filter gaussian"
    [mandelbrot]="$render --kernel mandelbrot --size 7x5 --samples 1"
    [octree]="$render --kernel octree --size 7x5 --samples 1"
    [flame]="$render --kernel flame --size 7x5 --samples 1 --range 32"
    [reaction-diffusion]="$render --kernel reaction-diffusion --size 13x8 --set speed=2 --frames 1"
    [blur]="$render in.ppm --kernel blur --size 7x5"
    [sharpen]="$render in.ppm --kernel sharpen"
    [edges]="$render in.ppm --kernel edges --size 7x5 --set compare.with=scharr"
    [anaglyph]="$render in.ppm --kernel anaglyph"
    [morphology]="$render in.ppm --kernel morphology"
)
all=$(($# == 0))
((!all)) || set -- "${!cases[@]}"
status=0
for name in "$@"; do
    # Oclgrind itself can crash while two threads use programs, so only three consecutive crashes count.
    # That is most likely when they load cached programs.
    for _ in 1 2 3; do
        rm -rf "$work/clview"
        ${cases[$name]} >>counts 2>log && result=0 || result=$?
        ((result > 128)) || break
    done
    if ((result == 0)) && ! grep -qv '^clview: \|^\[\|^$' log; then
        echo "$name: clean"
    else
        echo "$name:" && head -n 40 log && status=1
    fi
done
if ((all)); then
    missed=$(comm -23 <(grep -rhoP '^kernel void \K\w+' "$kernels" | sort -u) \
        <(grep -oP "^Instructions executed for kernel '\K\w+" counts | sort -u) | xargs)
    echo "Never launched: ${missed:-none}"
fi
exit $status
