// Sparse voxel octrees, for a kernel's `global const uint* octree`.
//
// Word 0 is the depth: the volume is 2^depth voxels on a side. A node is eight words, one for each octant (x in bit 0
// of its number, y in bit 1, z in bit 2), and the root is at word 8. A word of 0 is empty space; with its top bit set
// it is solid, with an sRGB colour in its low three bytes; any other is the index of a node.
#pragma once

#include <memory>

#include "io/array_file.h"

namespace clview::detail {

// Builds an octree with the voxels of `vox_file` centred in the volume, or a 1024^3 terrain if `vox_file` is empty. The
// last result is cached, because every reload of the kernel requests it again.
std::shared_ptr<const ArrayData> load_octree(const fs::path& vox_file);

}  // namespace clview::detail
