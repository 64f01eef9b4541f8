#include "support/small_scene.h"

#include "support/directories.h"

namespace clview::detail {

void write_cards(const std::string& name) {
    const fs::path path = get_scratch_directory() / name;
    fs::create_directories(path.parent_path());
    write_file_atomically(path.parent_path() / "cards.mtl",
                          "newmtl red\nKd 0.5 0 0\nKs 0 0 0\nnewmtl green\nKd 0 0.5 0\nKs 0 0 0\n");
    write_file_atomically(path, R"(mtllib cards.mtl
o left
usemtl red
v -1.25 -0.5 0
v -0.25 -0.5 0
v -0.25 0.5 0
v -1.25 0.5 0
f 1 2 3 4
o right
usemtl green
v 0.25 -0.5 0
v 1.25 -0.5 0
v 1.25 0.5 0
v 0.25 0.5 0
f 5 6 7 8
)");
}

std::vector<std::string> make_cards_arguments(const std::vector<std::string>& extra_arguments) {
    write_cards();
    std::vector<std::string> arguments{"cards.obj", "--env", "1,1,1", "--eye",    "0,0,4",
                                       "--target",  "0,0,0", "--fov", "53.130102"};
    arguments.append_range(extra_arguments);
    return arguments;
}

}  // namespace clview::detail
