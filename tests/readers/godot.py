"""godot.py PROJECT API: parses a Godot project, checks its names against Godot's API, and prints what it holds."""

import base64
import json
import re
import struct
import sys
from pathlib import Path

import godot_parser
from gdtoolkit.parser import parser as gdscript

project, api = Path(sys.argv[1]), json.load(open(sys.argv[2]))
classes = {it["name"]: it for it in api["classes"]}
# What we use of Terrain3D 1.0.2, from its source.
TERRAIN3D = {
    "Terrain3D": ("Node3D", "data instancer data_directory material assets collision_mode vertex_spacing"),
    "Terrain3DAssets": ("Resource", "mesh_list texture_list"),
    "Terrain3DData": ("Object", "get_region_count get_regions_active add_region remove_region update_maps calc_height_range save_directory"),
    "Terrain3DInstancer": ("Object", "add_transforms update_mmis"),
    "Terrain3DMaterial": ("Resource", "world_background"),
    "Terrain3DMeshAsset": ("Resource", "name id scene_file lod0_range"),
    "Terrain3DRegion": ("Resource", "location region_size vertex_spacing height_map control_map modified"),
    "Terrain3DTextureAsset": ("Resource", "name id albedo_texture normal_texture uv_scale detiling_shift"),
}
for name, (parent, members) in TERRAIN3D.items():
    classes[name] = {"name": name, "inherits": parent, "properties": [{"name": it} for it in members.split()]}
# Godot stores these, and leaves them out of the API.
STORED = {"ArrayMesh": {"_surfaces"}, "Curve3D": {"_data"}, "ImageTexture": {"image"}, "Object": {"script"}}


def properties(kind):
    own = classes[kind]
    names = {it["name"] for it in own.get("properties", [])} | STORED.get(kind, set())
    return names | (properties(own["inherits"]) if "inherits" in own else set())


def path_of(res):
    path = project / res.removeprefix("res://")
    assert path.is_file(), f"{res} is missing"
    return path


class File:
    """A scene or a resource. Long arrays are read here, since the parser is slow and knows no nan."""

    def __init__(self, path):
        self.arrays = []
        text = re.sub(r'Packed(Float32|Vector3|Vector4|Byte)Array\(([^)]*)\)', self.set_aside, path.read_text(encoding="utf-8"))
        self.path, self.sections = path, godot_parser.parse(text).get_sections()
        self.by_id = {(it.header.name, it.header.get("id")): it for it in self.sections}

    def set_aside(self, found):
        kind, body = found.groups()
        self.arrays.append(base64.b64decode(body[1:-1], validate=True) if kind == "Byte" else [float(it) for it in body.split(",") if it])
        return f"Aside({len(self.arrays) - 1})"

    def array(self, value):
        return self.arrays[value.args[0]]

    def nodes(self):
        return [it for it in self.sections if it.header.name == "node"]

    def follow(self, value):
        """The file and the section that a reference leads to."""
        if value.name == "SubResource":
            return self, self.by_id["sub_resource", value.args[0]]
        other = files[path_of(self.by_id["ext_resource", value.args[0]].header["path"])]
        return other, other.sections[-1]

    def text_of(self, value):
        return path_of(self.by_id["ext_resource", value.args[0]].header["path"]).read_text()


def check_surface(file, surface):
    count = surface["vertex_count"]
    flags = next(it for it in classes["Mesh"]["enums"] if it["name"] == "ArrayFormat")["values"]
    wanted = ["VERTEX", "NORMAL", "TANGENT", "COLOR", "TEX_UV", "INDEX"]
    assert surface["format"] == 1 << 35 | sum(it["value"] for it in flags if it["name"].removeprefix("ARRAY_FORMAT_") in wanted)
    assert (len(file.array(surface["vertex_data"])), len(file.array(surface["attribute_data"]))) == (20 * count, 12 * count)
    assert len(file.array(surface["index_data"])) == surface["index_count"] * (2 if count <= 65536 else 4)
    for data in [surface["index_data"], *surface.get("lods", [])[1::2]]:
        assert max(memoryview(file.array(data)).cast("H" if count <= 65536 else "I")) < count


def check(file):
    for section in file.sections:
        if section.header.name == "ext_resource":
            path_of(section.header["path"])
        kind = file.sections[0].header["type"] if section.header.name == "resource" else section.header.get("type")
        known = properties(kind or "Node3D")
        if "script" in section.properties:
            known |= set(re.findall(r"@export var (\w+)", file.text_of(section["script"])))
        if "shader" in section.properties:
            known |= {f"shader_parameter/{it}" for it in re.findall(r"uniform \w+ (\w+)", file.text_of(section["shader"]))}
        for name, value in section.properties.items():
            assert name in known or name.startswith("metadata/"), f"{file.path}: {kind} has no {name}"
            if getattr(value, "name", None) in ("SubResource", "ExtResource"):
                assert (value.name[:3].lower() + "_resource", value.args[0]) in file.by_id
        for surface in section.properties.get("_surfaces", []):
            check_surface(file, surface)
        if kind == "Image" and section.properties:
            image = section["data"]
            assert len(file.array(image["data"])) == image["width"] * image["height"] * {"RGBA8": 4, "RGFloat": 8}[image["format"]]
    paths = [(it.header.get("parent"), it.header["name"]) for it in file.nodes()]
    assert len(set(paths)) == len(paths)


def words_of_api():
    words = {it["name"] for it in api["utility_functions"]}
    for owner in [*classes.values(), *api["builtin_classes"], {"name": "", "enums": api["global_enums"]}]:
        words.add(owner["name"])
        for group in ("methods", "properties", "members", "constants", "enums"):
            words |= {it["name"] for it in owner.get(group, [])}
        words |= {value["name"] for enum in owner.get("enums", []) for value in enum["values"]}
    return words


def check_script(path, words):
    text = path.read_text()
    gdscript.parse(text)
    code = re.sub(r'#.*|"[^"]*"|[$@]\w+|\b\d[\w.]*', "", text)
    own = set(re.findall(r"(?:func|var|const|for) (\w+)", code) + re.findall(r"[(,] ?(\w+):", code))
    language = set("extends func var const for in if elif else and or not return continue as is null true false void range new TAU".split())
    unknown = set(re.findall(r"[A-Za-z_]\w*", code)) - own - words - language
    assert not unknown, f"{path}: Godot has no {unknown}"


IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]


def apply(matrix, point):
    return [sum(matrix[3 * row + it] * point[it] for it in range(3)) + matrix[9 + row] for row in range(3)]


def walk(file, outer, found):
    """`outer` are the transforms above the scene, from the innermost."""
    chains = {}
    for node in file.nodes():
        name, parent = node.header["name"], node.header.get("parent")
        own = [float(it) for it in node["transform"].args] if "transform" in node.properties else IDENTITY
        chain = [own] + chains.get(parent, outer)
        chains["." if parent is None else name if parent == "." else f"{parent}/{name}"] = chain

        def place(point):
            for matrix in chain:
                point = apply(matrix, point)
            return point

        found["names"].append(name)
        if node.header.get("instance"):
            walk(file.follow(node.header["instance"])[0], chain, found)
        if parent == "Props/Beacon" and name == "Mesh":
            found["beacon"] = place([0.5, 0.5, 0.5])
        if "multimesh" in node.properties:
            multimesh = file.follow(node["multimesh"])[1]
            numbers = file.array(multimesh["buffer"])
            assert list(multimesh.properties) == ["transform_format", "instance_count", "mesh", "buffer"]
            assert len(numbers) == 12 * multimesh["instance_count"] and node["visibility_range_end"] > 0
            found["plants"] += [place(numbers[at + 3 : at + 12 : 4]) for at in range(0, len(numbers), 12)]
        if name == "Ground":
            holder, material = file.follow(node["material_override"])
            holder, image = holder.follow(holder.follow(material["shader_parameter/samples"])[1]["image"])
            width, pixels = image["data"]["width"], list(struct.iter_unpack("2f", holder.array(image["data"]["data"])))
            spacing, (columns, rows) = material["shader_parameter/spacing_m"], material["shader_parameter/quads"]
            cells = [(x, z, pixels[(z + 1) * width + x + 1]) for z in range(1, rows, 7) for x in range(1, columns, 7)]
            found["drawn"] += [place([x * spacing, y, z * spacing]) for x, z, (y, code) in cells if code >= 0]
        if node.header.get("type") == "CollisionShape3D" and parent == "Body":
            holder, shape = file.follow(node["shape"])
            if name == "Heights":
                data = [None if it != it else it for it in holder.array(shape["map_data"])]
                found["shapes"].append({"chain": chain, "width": shape["map_width"], "depth": shape["map_depth"], "heights": data})
            else:
                found["shapes"].append({"chain": chain, "faces": holder.array(shape["data"])})
    return found


files = {path: File(path) for path in project.rglob("*") if path.suffix in (".tscn", ".tres")}
for file in files.values():
    check(file)
words = words_of_api()
for script in project.rglob("*.gd"):
    check_script(script, words)
main = path_of(re.search(r'run/main_scene="(.*)"', (project / "project.godot").read_text())[1])
print("RESULT", json.dumps(walk(files[main], [], {"names": [], "plants": [], "drawn": [], "shapes": []})))
