// What an untrusted model or view can make clview print and read.
#include "job/job_support.h"

namespace clview::detail {
namespace {

using testing::ElementsAre;

void expect_no_raw_controls(const ProcessResult& result) {
    for (const std::string& text : {result.out, result.err})
        EXPECT_EQ(text.find_first_of("\033\a\x7f\x9b"), std::string::npos) << testing::PrintToString(text);
}

TEST(TerminalOutput, ControlCharactersAreEscaped) {
    const std::string name = "a\033[2J\a\x7f\xc2\x9b.";
    write_corner_scene();
    write_file_atomically(get_scratch_directory() / (name + "obj"),
                          "mtllib " + name + "mtl\n" + read_file(get_scratch_directory() / "corner.obj"));
    const Arguments render{"render", name + "obj", "--size", "8x8", "--samples", "1", "--env", "1,1,1", "--reference"};
    for (const Arguments& arguments : {Arguments{"info", name + "obj"}, Arguments{"info", name + "ply"},
                                       Arguments{"info", "--" + name}, render + Arguments{"-o", name + "png"}}) {
        const ProcessResult result = run_clview(arguments);
        expect_no_raw_controls(result);
        EXPECT_THAT(result.out + result.err, HasSubstr(R"(a\x1b[2J\x07\x7f\xc2\x9b.)"));
    }
    for (const Arguments& arguments :
         {Arguments{"info", "--json", name + "obj"}, render + Arguments{"--each", "-o", "b.png"}}) {
        const ProcessResult result = run_clview(arguments);
        expect_no_raw_controls(result);
        EXPECT_THAT(result.out, HasSubstr(R"(a\u001b[2J\u0007\u007f\u009b.)"));
    }
}

// Returns the canonical path of private/photo.png.
std::string write_private_photo() {
    fs::create_directories(get_scratch_directory() / "private");
    write_image(get_scratch_directory() / "private/photo.png", ByteImage{{2, 2}, glm::u8vec4{255}});
    return fs::canonical(get_scratch_directory() / "private/photo.png");
}

nlohmann::json get_external_files(const std::string& file) {
    return nlohmann::json::parse(run_clview({"info", "--json", file}).out).at("external_files");
}

TEST(ExternalFiles, ReportsModelReferences) {
    const std::string photo = write_private_photo();
    write_corner_scene("priv/corner.obj");  // a prefix of "private", but not its parent
    fs::create_directory(get_scratch_directory() / "priv/maps");
    fs::copy_file(photo, get_scratch_directory() / "priv/maps/own.png");
    fs::create_symlink(photo, get_scratch_directory() / "priv/link.png");
    const auto set_texture = [](const std::string& name) {
        write_file_atomically(get_scratch_directory() / "priv/corner.mtl",
                              "newmtl diffuse\nKs 0 0 0\nmap_Kd " + name + "\n");
    };
    set_texture("../priv/maps/own.png");
    EXPECT_THAT(get_external_files("priv/corner.obj"), ElementsAre());
    for (const std::string& name : Arguments{"../private/photo.png", photo, "link.png"}) {
        set_texture(name);
        EXPECT_THAT(get_external_files("priv/corner.obj"), ElementsAre(photo)) << name;
    }
    EXPECT_THAT(run_clview({"info", "priv/corner.obj"}).out, HasSubstr(photo));
    EXPECT_THAT(expect_success({"render", "priv/corner.obj", "--size", "8x8", "--samples", "1", "--env", "1,1,1",
                                "--clay", "0.5", "-o", "a.png"}),
                HasSubstr("outside its directory: " + photo));
}

TEST(ExternalFiles, ReportsViewReferences) {
    const std::string photo = write_private_photo();
    fs::create_directory(get_scratch_directory() / "downloads");
    write_file_atomically(get_scratch_directory() / "downloads/view.json",
                          R"({"clview_view": 1, "files": ["../private/photo.png"], "values": {"kernel": "blur"}})");
    EXPECT_THAT(get_external_files("downloads/view.json"), ElementsAre(photo));
    EXPECT_THAT(expect_success({"render", "downloads/view.json", "-o", "a.png"}),
                HasSubstr("outside its directory: " + photo));
}

}  // namespace
}  // namespace clview::detail
