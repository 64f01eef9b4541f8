// Tests that edits address objects and materials by name.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "io/image/image_file.h"
#include "support/program.h"
#include "support/small_scene.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;

// Writes cards.obj with one extra object per entry of `names`. They precede the cards in the file and lie behind the
// camera.
void prepend_objects(const std::vector<std::string>& names) {
    std::string objects;
    for (size_t i = 0; i < names.size(); ++i)
        objects += fmt::format("o {}\nusemtl added{}\nv 0 0 9\nv 1 0 9\nv 0 1 9\nf -3 -2 -1\n", names[i], i);
    write_file_atomically(get_scratch_directory() / "cards.obj", objects + R"(mtllib cards.mtl
o right
usemtl green
v 0.25 -0.5 0
v 1.25 -0.5 0
v 1.25 0.5 0
v 0.25 0.5 0
f -4 -3 -2 -1
o left
usemtl red
v -1.25 -0.5 0
v -0.25 -0.5 0
v -0.25 0.5 0
v -1.25 0.5 0
f -4 -3 -2 -1
)");
}

struct CardRender {
    std::string log;
    glm::u8vec4 left;
    glm::u8vec4 right;
};

CardRender render_card_image(std::vector<std::string> arguments, const std::string& output = "cards.png") {
    arguments.insert(arguments.begin(), "render");
    arguments.insert(arguments.end(), {"--size", "32x32", "--samples", "4", "-o", output});
    const ProcessResult result = run_clview(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    const ByteImage image = read_byte_image(get_scratch_directory() / output);
    return {result.err, image.at(10, 16), image.at(22, 16)};
}

bool is_blue_card(glm::u8vec4 pixel) { return pixel.b > 150 && pixel.r < 60 && pixel.g < 60; }
bool is_background(glm::u8vec4 pixel) { return pixel.r > 200 && pixel.g > 200 && pixel.b > 200; }

void write_card_view(const nlohmann::json& values) {
    nlohmann::json view{{"clview_view", 1}, {"files", {"cards.obj"}}, {"environment", "1,1,1"}, {"values", values}};
    view["values"].update({{"camera.eye", "0,0,4"}, {"camera.target", "0,0,0"}, {"camera.fov", "53.130102"}});
    write_file_atomically(get_scratch_directory() / "view.json", view.dump());
}

TEST(Edits, IndexKeysAreSavedAsNameKeys) {
    const CardRender first =
        render_card_image(make_cards_arguments({"--set", "material.0.color=0,0,1", "--set", "object.1.visible=false"}));
    EXPECT_THAT(first.log, testing::Not(HasSubstr("by index")));
    const auto values =
        nlohmann::json::parse(read_png_text(get_scratch_directory() / "cards.png").at("clview"))["values"];
    EXPECT_EQ(values["material.red.color"], "0,0,1");
    EXPECT_EQ(values["object.right.visible"], "false");
    EXPECT_FALSE(values.contains("object.1.visible"));

    write_card_view(values);
    prepend_objects({"arm", "leg"});
    const CardRender second = render_card_image({"view.json", "--set", "object.gone.scale=2"}, "second.png");
    EXPECT_TRUE(is_blue_card(second.left));
    EXPECT_TRUE(is_background(second.right));
    EXPECT_THAT(second.log, HasSubstr("No object or material matches object.gone.scale."));
}

TEST(Edits, StoredIndexKeyIsLoggedAndOverriddenByOptions) {
    write_cards();
    write_card_view({{"object.1.visible", "false"}, {"material.0.color", "1,1,0"}});
    const CardRender by_name = render_card_image({"view.json", "--set", "material.red.color=0,0,1"});
    EXPECT_THAT(by_name.log, HasSubstr("object.1.visible applies to 'right'"));
    EXPECT_TRUE(is_blue_card(by_name.left));
    EXPECT_TRUE(is_background(by_name.right));

    write_card_view({{"object.right.visible", "false"}, {"material.red.color", "1,1,0"}});
    const CardRender by_index =
        render_card_image({"view.json", "--set", "material.0.color=0,0,1", "--set", "object.1.visible=true"});
    EXPECT_TRUE(is_blue_card(by_index.left));
    EXPECT_FALSE(is_background(by_index.right));
}

TEST(Edits, KeysFromInfoAddressTheirObjects) {
    std::vector<std::string> arguments = make_cards_arguments({});
    prepend_objects({"Cube.001", "a = b", "it's \"so\"", "Stühl 椅", "caf\xe9", "bell\x07", "7", "left"});
    const auto info = nlohmann::json::parse(run_clview({"info", "cards.obj", "--json"}).out);
    std::vector<std::string> keys;
    for (const auto& object : info["objects"]) keys.push_back(object["name"]);
    EXPECT_THAT(keys, testing::ElementsAre("Cube.001", "a = b", "it's \"so\"", "Stühl 椅", "caf\\xe9", "bell\\x07",
                                           "7#1", "left", "right", "left#2"));

    std::erase(keys, "right");
    for (const std::string& key : keys) arguments.insert(arguments.end(), {"--set", "object." + key + ".visible=0"});
    const CardRender render = render_card_image(arguments);
    EXPECT_THAT(render.log, testing::Not(HasSubstr("No object or material matches")));
    EXPECT_TRUE(is_background(render.left));
    EXPECT_FALSE(is_background(render.right));
    const auto values =
        nlohmann::json::parse(read_png_text(get_scratch_directory() / "cards.png").at("clview"))["values"];
    for (const std::string& key : keys) EXPECT_TRUE(values.contains("object." + key + ".visible")) << key;
}

TEST(Edits, NameKeyAppliesToEveryMeshSequenceFrame) {
    for (const char* name : {"fluid1.obj", "fluid2.obj"})
        write_file_atomically(get_scratch_directory() / name, "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n");
    const CardRender render = render_card_image({"fluid%d.obj", "--env", "1,1,1", "--eye", "0,0,4", "--set",
                                                 "animation.time=0.05", "--set", "object.fluid1.scale=0.01"});
    EXPECT_THAT(render.log, testing::Not(HasSubstr("No object or material matches")));
}

}  // namespace
}  // namespace clview::detail
