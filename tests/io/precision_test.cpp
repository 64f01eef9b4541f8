// Survey coordinates keep their precision in every loader.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include "io/fbx_file.h"
#include "io/gltf_file.h"

namespace clview::detail {
namespace {

const glm::dvec3 survey_origin{512345.678, 5412346.678, 312.5};

// Smaller than the spacing of floats at survey_origin.y.
const std::array<glm::dvec3, 3> survey_triangle{survey_origin, survey_origin + glm::dvec3{0.125, 0.01, 0},
                                                survey_origin + glm::dvec3{0, 0.11, 0.02}};

// `format` takes x, y, z and the index of the vertex.
std::string format_survey_vertices(const std::string& format) {
    std::string text;
    for (size_t i = 0; i < 3; ++i)
        text += fmt::format(fmt::runtime(format), survey_triangle[i].x, survey_triangle[i].y, survey_triangle[i].z, i);
    return text;
}

void expect_survey_triangle(const Model& model, const glm::dmat3& rotation = glm::dmat3{1}) {
    const std::vector<glm::dvec3> vertices = get_world_vertices(model.scene);
    ASSERT_EQ(vertices.size(), 3);
    for (size_t i = 0; i < 3; ++i) EXPECT_THAT(vertices[i], IsCloseTo(rotation * survey_triangle[i]));
    EXPECT_THAT(model.film_1_differences, Contains("recentred coordinates"));
}

std::string make_survey_ply_header(const std::string& format) {
    return fmt::format(
        "ply\nformat {} 1.0\nelement vertex 3\nproperty double x\nproperty double y\nproperty double z\n"
        "element face 1\nproperty list uchar uchar vertex_indices\nend_header\n",
        format);
}

std::string make_collada(const std::string& positions, const std::string& transform) {
    return fmt::format(R"(<?xml version="1.0"?><COLLADA version="1.4.1"><asset><up_axis>Z_UP</up_axis></asset>
        <library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="9">{}</float_array>
        <technique_common><accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
        <param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh>
        </geometry></library_geometries><library_visual_scenes><visual_scene id="w"><node id="n">{}
        <instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url="#w"/></scene></COLLADA>)",
                       positions, transform);
}

// survey_triangle, relative to `origin`.
FbxRecord make_survey_fbx_triangle(std::int64_t id, glm::dvec3 origin = glm::dvec3{0}) {
    std::vector<double> coordinates;
    for (const glm::dvec3& vertex : survey_triangle)
        for (int axis = 0; axis < 3; ++axis) coordinates.push_back(vertex[axis] - origin[axis]);
    return make_fbx_triangle(id, coordinates);
}

FbxRecord make_fbx_vector(const std::string& name, const std::string& type, glm::dvec3 value) {
    return {"P", {name, type, "", "A", value.x, value.y, value.z}};
}

// `entries` are names and contents, which are deflated.
std::string make_zip_archive(const std::vector<std::pair<std::string, std::string>>& entries) {
    std::string bytes(65536, '\0');
    size_t size = 0;
    archive* const writer = archive_write_new();
    archive_write_set_format_zip(writer);
    archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
    for (const auto& [name, contents] : entries) {
        archive_entry* const entry = archive_entry_new();
        archive_entry_set_pathname(entry, name.c_str());
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, std::ssize(contents));
        EXPECT_EQ(archive_write_header(writer, entry), ARCHIVE_OK);
        archive_write_data(writer, contents.data(), contents.size());
        archive_entry_free(entry);
    }
    EXPECT_EQ(archive_write_free(writer), ARCHIVE_OK);
    return bytes.substr(0, size);
}

std::string make_3mf(const std::string& vertices, const std::string& translation) {
    return make_zip_archive({{"_rels/.rels", R"(<Relationships><Relationship Id="r" Target="/3D/3dmodel.model"
            Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)"},
                             {"3D/3dmodel.model", fmt::format(R"(<model><resources><object id="1" type="model"><mesh>
            <vertices>{}</vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object></resources>
            <build><item objectid="1" transform="1 0 0 0 1 0 0 0 1 {}"/></build></model>)",
                                                              vertices, translation)}});
}

TEST(SurveyCoordinates, ObjPlyAndStl) {
    expect_survey_triangle(load_model_from_bytes("a.obj", format_survey_vertices("v {} {} {}\n") + "f 1 2 3"));
    expect_survey_triangle(load_model_from_bytes(
        "a.ply", make_survey_ply_header("ascii") + format_survey_vertices("{} {} {}\n") + "3 0 1 2"));
    expect_survey_triangle(
        load_model_from_bytes("a.ply", make_survey_ply_header("binary_little_endian") +
                                           to_raw_bytes(std::vector(survey_triangle.begin(), survey_triangle.end())) +
                                           to_raw_bytes<u8>({3, 0, 1, 2})));
    expect_survey_triangle(
        load_model_from_bytes("a.stl", "solid\n" + format_survey_vertices("vertex {} {} {}\n") + "endsolid"),
        y_up_from_z_up);
}

TEST(SurveyCoordinates, ObjWithAVertexAtTheOriginAndSeveralBlocks) {
    expect_survey_triangle(load_model_from_bytes(
        "a.obj", "v 0 0 0\n" + std::string(600'000, '\n') + format_survey_vertices("v {} {} {}\n") + "f 2 3 4"));
}

TEST(SurveyCoordinates, SequenceFrames) {
    write_test_file("1.obj", obj_triangle);
    write_test_file("2.obj", format_survey_vertices("v {} {} {}\n") + "f 1 2 3");
    EXPECT_THAT(get_world_vertices(load_model({get_scratch_directory() / "%d.obj"}).pose(0, 1)).at(2),
                IsCloseTo(survey_triangle[2]));
}

TEST(SurveyCoordinates, OffAndCollada) {
    const std::string positions = format_survey_vertices("{} {} {}\n");
    expect_survey_triangle(load_model_from_bytes("a.off", "OFF\n3 1 0\n" + positions + "3 0 1 2\n"));
    expect_survey_triangle(load_model_from_bytes("a.dae", make_collada(positions, "")), y_up_from_z_up);
    expect_survey_triangle(
        load_model_from_bytes("a.dae", make_collada("0 0 0 0.125 0.01 0 0 0.11 0.02",
                                                    "<translate>512345.678 5412346.678 312.5</translate>")),
        y_up_from_z_up);
}

TEST(SurveyCoordinates, BinaryFbxVertices) {
    for (const FbxEncoding encoding : {FbxEncoding{7400, false}, {7400, true}, {7500, false}, {7700, true}}) {
        SCOPED_TRACE(fmt::format("version {}, compressed {}", encoding.version, encoding.compresses_arrays));
        expect_survey_triangle(load_model_from_bytes(
            "a.fbx",
            make_binary_fbx({make_survey_fbx_triangle(9), make_fbx_model(1, {})}, {{1, 0}, {9, 1}}, encoding)));
    }
}

TEST(SurveyCoordinates, BinaryFbxTranslations) {
    const auto load_triangle = [](const std::vector<FbxRecord>& properties) {
        return load_model_from_bytes(
            "a.fbx", make_binary_fbx({make_survey_fbx_triangle(9, survey_origin), make_fbx_model(1, properties)},
                                     {{1, 0}, {9, 1}}));
    };
    expect_survey_triangle(load_triangle({make_fbx_vector("Lcl Translation", "Lcl Translation", survey_origin)}));
    const glm::dvec3 offset{-2048, 4096, 0};  // a multiple of the modulus
    expect_survey_triangle(
        load_triangle({make_fbx_vector("Lcl Translation", "Lcl Translation", offset),
                       make_fbx_vector("GeometricTranslation", "Vector3D", survey_origin - offset)}));
}

TEST(SurveyCoordinates, CorruptBinaryFbx) {
    const std::string bytes =
        make_binary_fbx({make_survey_fbx_triangle(9), make_fbx_model(1, {}), make_survey_fbx_triangle(8)},
                        {{1, 0}, {9, 1}}, {.compresses_arrays = true});
    EXPECT_THAT(get_load_error("a.fbx", bytes.substr(0, bytes.size() / 2)), HasSubstr("Cannot open"));
    // Assimp does not decode the unconnected geometry 8, so its import succeeds, with float precision.
    const size_t array_offset = bytes.rfind("Verticesd") + 9;
    for (const size_t field_offset : {0, 12}) {  // the element count and the zlib header
        const Model model =
            load_model_from_bytes("a.fbx", std::string{bytes}.replace(array_offset + field_offset, 4, 4, '\xFF'));
        EXPECT_EQ(get_world_vertices(model.scene).at(0).y, static_cast<float>(survey_origin.y));
    }
}

TEST(SurveyCoordinates, ThreeMf) {
    expect_survey_triangle(
        load_model_from_bytes("a.3mf", make_3mf(format_survey_vertices(R"(<vertex x="{}" y="{}" z="{}"/>)"), "0 0 0")),
        y_up_from_z_up);
    const std::string local_vertices =
        R"(<vertex x="0" y="0" z="0"/><vertex x="0.125" y="0.01" z="0"/><vertex x="0" y="0.11" z="0.02"/>)";
    expect_survey_triangle(load_model_from_bytes("a.3mf", make_3mf(local_vertices, "512345.678 5412346.678 312.5")),
                           y_up_from_z_up);
    const Model millimetres = load_model_from_bytes("a.3mf", make_3mf(local_vertices, "512345678 -5412346678 312500"));
    EXPECT_THAT(get_world_vertices(millimetres.scene).at(0), IsCloseTo(glm::dvec3(512345678, 312500, 5412346678)));
}

TEST(SurveyCoordinates, Zae) {
    const std::string collada = make_collada(format_survey_vertices("{} {} {}\n"), "");
    expect_survey_triangle(
        load_model_from_bytes("a.zae", make_zip_archive({{"manifest.xml", "<dae_root>models/Brücke.dae</dae_root>"},
                                                         {"models/Brücke.dae", collada}})),
        y_up_from_z_up);

    // Assimp does not read the second entry, so its import succeeds, with float precision.
    std::string corrupt = make_zip_archive({{"a.dae", collada}, {"unused.txt", collada}});
    corrupt.replace(corrupt.find("unused.txt") + 100, 16, 16, '\xFF');
    EXPECT_EQ(get_world_vertices(load_model_from_bytes("a.zae", corrupt).scene).at(0).x,
              static_cast<float>(survey_origin.x));
}

TEST(SurveyCoordinates, DxfKeepsTheFourthVertexOfASmallFace) {
    const auto load_face = [](const std::string& fourth_vertex) {
        return load_model_from_bytes(
            "a.dxf", "0\nSECTION\n2\nENTITIES\n0\n3DFACE\n8\n0\n" +
                         format_survey_vertices(" 1{3}\r\n{0}\r\n 2{3}\r\n{1}\r\n 3{3}\r\n{2}\r\n") + fourth_vertex +
                         "0\nENDSEC\n0\nEOF\n");
    };
    expect_survey_triangle(load_face(""), y_up_from_z_up);
    EXPECT_EQ(count_triangles(load_face("13\n512345.677\n23\n5412346.75\n33\n312.52\n").scene), 2);
}

TEST(SurveyCoordinates, IfcPlacements) {
    const Model model = load_model_from_bytes("a.ifc", R"(ISO-10303-21;
HEADER;
FILE_SCHEMA(('IFC2X3'));
ENDSEC;
DATA;
#1=IFCCARTESIANPOINT((0.,0.,0.));
#2=IFCAXIS2PLACEMENT3D(#1,$,$);
#3=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-05,#2,$);
#4=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);
#5=IFCUNITASSIGNMENT((#4));
#6=IFCPROJECT('a',#99,'project',$,$,$,$,(#3),#5);
#10=IFCCARTESIANPOINT((512340.1,5412340.1,312.));
#11=IFCAXIS2PLACEMENT3D(#10,$,$);
#12=IFCLOCALPLACEMENT($,#11);
#13=IFCSITE('b',#99,'site',$,$,#12,$,$,.ELEMENT.,$,$,$,$,$);
#14=IFCRELAGGREGATES('c',#99,$,$,#6,(#13));
#20=IFCCARTESIANPOINT((5.578,6.578,0.5));
#21=IFCAXIS2PLACEMENT3D(#20,$,$);
#22=IFCLOCALPLACEMENT(#12,#21);
#23=IFCCARTESIANPOINT((0.125,0.01,0.));
#24=IFCCARTESIANPOINT((0.,0.11,0.02));
#25=IFCPOLYLOOP((#1,#23,#24));
#26=IFCFACEOUTERBOUND(#25,.T.);
#27=IFCFACE((#26));
#28=IFCOPENSHELL((#27));
#29=IFCSHELLBASEDSURFACEMODEL((#28));
#30=IFCSHAPEREPRESENTATION(#3,'Body','SurfaceModel',(#29));
#31=IFCPRODUCTDEFINITIONSHAPE($,$,(#30));
#32=IFCWALL('d',#99,'wall',$,$,#22,#31,$);
#33=IFCRELCONTAINEDINSPATIALSTRUCTURE('e',#99,$,$,(#32),#13);
#99=IFCOWNERHISTORY($,$,$,.ADDED.,$,$,$,0);
ENDSEC;
END-ISO-10303-21;
)");
    // Assimp's rotation to Y-up is not exact, so only the distance from the origin is compared.
    EXPECT_NEAR(glm::length(get_world_vertices(model.scene).at(0)), glm::length(survey_origin), 1e-4);
}

TEST(SurveyCoordinates, GltfSkinFarFromItsFirstJoint) {
    GltfFile file;
    file.root["nodes"] = R"([{"mesh": 0, "skin": 0}, {}, {"translation": [512345.678, 5412346.678, 312.5]}])"_json;
    file.bind_to_joint({1, 2}, 1);
    EXPECT_THAT(get_world_vertices(file.load_as_model().scene).at(2), IsCloseTo(survey_origin + glm::dvec3(0, 1, 0)));
}

TEST(SurveyCoordinates, LinesKeepTheirThickness) {
    const auto compute_area = [](float y) {
        GltfFile file;
        file.get_primitive() = {{"mode", 1},
                                {"attributes", {{"POSITION", file.add_float_accessor("VEC3", 2, {0, y, 0, 1, y, 0})}}}};
        const Scene scene = file.load_as_model().scene;
        EXPECT_NEAR(compute_world_bounds(scene).get_center().y, y, 1e-6);
        return compute_total_area(scene);
    };
    EXPECT_NEAR(compute_area(5412346), compute_area(0), 1e-6);
}

TEST(SurveyCoordinates, ModelsNearTheOriginAreRoundedOnce) {
    // The first number rounds to a double that is halfway between two floats.
    const Model model =
        load_model_from_bytes("a.obj", "v 2048.00012207031251 0 0\nv 2500.1 0 0\nv 2000 300 0\nf 1 2 3");
    EXPECT_EQ(model.scene.meshes.at(0)->positions.at(0).x, std::nextafter(2048.0f, 4096.0f));
    EXPECT_EQ(model.scene.instances.at(0).world_from_object, glm::dmat4{1});
    EXPECT_THAT(model.film_1_differences, IsEmpty());
}

}  // namespace
}  // namespace clview::detail
