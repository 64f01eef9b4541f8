// render MODEL OUTPUT.png
#include <cstdio>

#include <clview/renderer.h>

int main(int argc, char** argv) {
    if (argc != 3) {
        std::fprintf(stderr, "Usage: render MODEL OUTPUT.png\n");
        return 2;
    }
    try {
        const clview::Scene scene = clview::Scene::load(argv[1]);
        clview::Settings settings;
        settings.set_size(160, 90).set_samples(16);

        clview::Renderer renderer;
        const clview::RenderResult result = renderer.render(scene, settings);
        clview::save_image(argv[2], result.display);
        std::printf("%d samples per pixel in %.2f s\n", result.sample_count, result.render_seconds);
    } catch (const clview::Error& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
