"""unreal_editor.py FOLDER...: runs each build_level.py in turn against a mock of Unreal's module, and prints what they placed.

The level has World Partition, and no actor stays loaded from one run to the next.
Each name that it asks the mock for must be in the stubs of the real module. Those are not all valid Python, so it
also writes the part that the script uses to unreal.pyi, for mypy.
"""

import importlib.util
import json
import re
import runpy
import sys
from pathlib import Path
from unittest import mock

stubs = (Path(importlib.util.find_spec("unreal").origin).parent / "unreal.py").read_text(errors="ignore")
bodies = {found[1]: (found[2], found[3]) for found in re.finditer(r"^class (\w+)(?:\((\w+)\))?:(.*?)(?=^class |\Z)", stubs, re.S | re.M)}
known = set(re.findall(r"^ *(?:def |class |- ``)?(\w+)", stubs, re.M))
plants, props, imports = [], {}, []
level, loaded, made, metadata, levels_of_detail = [], [], {}, {}, {}


def has_property(kind, name):
    parent, body = bodies[kind]
    return f"- ``{name}``" in body or parent in bodies and has_property(parent, name)


class Thing(mock.Mock):
    def __getattr__(self, name):
        assert name.startswith("_") or name in known, f"Unreal has no {name}"
        return super().__getattr__(name)


def class_named(kind):
    def set_editor_property(self, name, value):
        assert has_property(kind, name), f"{kind} has no property {name}"
        if name == "tags":
            self.actor_has_tag = lambda tag: tag in value
        if name == "filename":
            assert Path(value).is_file(), f"{value} is missing"
            imports.append(value)

    return type(kind, (Thing,), {"set_editor_property": set_editor_property, "_get_child_mock": lambda self, **more: Thing(**more)})


def spawn(kind, location):
    actor = kind()
    actor.light_component = class_named(kind.__name__ + "Component")() if "Light" in kind.__name__ else None
    actor.camera_component = class_named("CameraComponent")()

    def set_actor_label(name):
        actor.label = name
        props[name] = actor.set_actor_transform.call_args[0][0]

    actor.set_actor_label = set_actor_label
    level.append(actor)
    return actor


def load_asset(path):
    if path not in made:
        body = {"get_editor_property.return_value": class_named("BodySetup")()}
        made[path] = unreal.Texture2D() if "/Textures/" in path else unreal.StaticMesh(**body)
    return made[path]


def set_lod_from_static_mesh(mesh, index, source, *_):
    names = {id(asset): path.rsplit("/", 1)[1] for path, asset in made.items()}
    levels_of_detail.setdefault(names[id(mesh)], {})[index] = names[id(source)]


def component(kind):
    new = kind()
    new.add_instances = lambda transforms, *_: plants.extend(transforms)
    return new


used = set(re.findall(r"unreal\.(\w+)", (Path(sys.argv[1]) / "build_level.py").read_text()))
lineage = lambda name: {name} | lineage(bodies[name][0]) if name in bodies else set()
declared = [f"class {name}({bodies[name][0] or ''}):{bodies[name][1]}" for name in sorted(set().union(*map(lineage, used)))]
declared += [found[0] + " ..." for found in re.finditer(r"^def (\w+)\(.*", stubs, re.M) if found[1] in used]
Path("unreal.pyi").write_text("\n".join(["# mypy: ignore-errors", *declared]))

unreal = Thing()
for name in used & set(bodies):
    if not re.search("Enum|Library|Helpers", bodies[name][0] + name):
        setattr(unreal, name, class_named(name))
unreal.Vector = lambda *numbers: list(numbers)
unreal.Quat = lambda *numbers: mock.Mock(rotator=lambda: list(numbers))
unreal.Transform = lambda *parts: sum(parts, [])
unreal.LinearColor = unreal.Name = lambda *parts: parts
unreal.AddNewSubobjectParams = lambda parent_handle, new_class: new_class
assets = unreal.EditorAssetLibrary
assets.list_assets = lambda folder: [folder]
assets.does_asset_exist = made.__contains__
assets.load_asset = load_asset
assets.duplicate_asset = lambda source, path: made.setdefault(path, Thing())
assets.get_metadata_tag = lambda asset, tag: metadata.get((id(asset), tag), "")
assets.set_metadata_tag = lambda asset, tag, value: metadata.update({(id(asset), tag): value})
unreal.AssetToolsHelpers.get_asset_tools().create_asset = lambda name, folder, kind, factory: made.setdefault(f"{folder}/{name}", kind())
unreal.MaterialEditingLibrary.create_material_expression = lambda material, kind: kind()
unreal.WorldPartitionBlueprintLibrary.get_actor_descs = lambda: [mock.Mock(guid=actor, label=actor.label) for actor in level]
unreal.WorldPartitionBlueprintLibrary.load_actors = loaded.extend
unreal.get_editor_subsystem().get_all_level_actors = loaded.copy
unreal.get_editor_subsystem().destroy_actors = lambda actors: [level.remove(actor) for actor in actors]
unreal.get_editor_subsystem().get_lod_count.return_value = 1
unreal.get_editor_subsystem().set_lod_from_static_mesh = set_lod_from_static_mesh
unreal.get_editor_subsystem().spawn_actor_from_class = spawn
unreal.get_engine_subsystem().k2_gather_subobject_data_for_instance.return_value = [None]
unreal.get_engine_subsystem().add_new_subobject = lambda kind: (kind, "")
unreal.SubobjectDataBlueprintFunctionLibrary.get_data = lambda kind: kind
unreal.SubobjectDataBlueprintFunctionLibrary.get_object = component

sys.modules["unreal"] = unreal
for folder in sys.argv[1:]:
    loaded.clear()
    runpy.run_path(str(Path(folder) / "build_level.py"), run_name="__main__")
found = {"plants": plants, "actors": props, "imports": imports, "assets": list(made), "levels_of_detail": levels_of_detail}
print("RESULT", json.dumps({**found, "labels": [actor.label for actor in level]}))
