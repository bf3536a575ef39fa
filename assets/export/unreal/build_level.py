"""Builds the level that Landwright exported into this folder, in the level that is open in Unreal.

It imports the models and textures, makes the landscape's material, and places all else. README.txt has the
import of the landscape itself. Running it again replaces the actors that it made, and no others.
"""

from __future__ import annotations

import array
import functools
import hashlib
import itertools
import json
from pathlib import Path
from typing import Any, Sequence

import unreal

FOLDER = Path(__file__).resolve().parent
LEVEL: dict[str, Any] = json.loads((FOLDER / "level.json").read_text(encoding="utf-8"))
ASSETS: str = LEVEL["assets"]
TAG = unreal.Name("Landwright " + ASSETS.rsplit("/", 1)[1])
# World Partition tells the label of an actor that is not loaded, but not its tags.
LABEL_PREFIX = "LW "
# The share of the screen's height below which a plant takes its second level of detail. Each halving takes another.
FULL_DETAIL_SIZE = 0.37
# A location, a quaternion and a scale.
NUMBERS_PER_TRANSFORM = 10

Assets = unreal.EditorAssetLibrary
Materials = unreal.MaterialEditingLibrary
Subobjects = unreal.SubobjectDataBlueprintFunctionLibrary
# A node of a material, and the name of one of its outputs.
Pin = tuple[Any, str]


def configured(thing: Any, **properties: Any) -> Any:
    for name, value in properties.items():
        thing.set_editor_property(name, value)
    return thing


def find_asset(folder: str, kind: type) -> Any:
    paths = Assets.list_assets(folder) if Assets.does_directory_exist(folder) else []
    return next((asset for asset in map(Assets.load_asset, paths) if isinstance(asset, kind)), None)


def imported(file: Path, kind: type) -> Any:
    """Imports a file into a folder of its own, unless it is as it was the last time."""
    folder = f"{ASSETS}/{file.parent.name}/{file.stem}"
    checksum = hashlib.sha1(file.read_bytes()).hexdigest()
    asset = find_asset(folder, kind)
    if asset is None or Assets.get_metadata_tag(asset, TAG) != checksum:
        task = configured(unreal.AssetImportTask(), filename=str(file), destination_path=folder, automated=True, replace_existing=True)
        tools: Any = unreal.AssetToolsHelpers.get_asset_tools()
        tools.import_asset_tasks([task])
        # This waits for the import to end.
        task.get_objects()
        asset = find_asset(folder, kind)
        if asset is None:
            raise RuntimeError(f"{file} was not imported. Is the Interchange plugin on?")
        Assets.set_metadata_tag(asset, TAG, checksum)
    return asset


def made(name: str, kind: Any, factory: Any) -> Any:
    if Assets.does_asset_exist(f"{ASSETS}/{name}"):
        return Assets.load_asset(f"{ASSETS}/{name}")
    return unreal.AssetToolsHelpers.get_asset_tools().create_asset(name, ASSETS, kind, factory)


def set_levels_of_detail(asset: Any, names: list[str]) -> None:
    kind: Any = unreal.StaticMeshEditorSubsystem
    meshes: Any = unreal.get_editor_subsystem(kind)
    if meshes.get_lod_count(asset) > len(names) + 1:
        meshes.remove_lods(asset)
    for level, name in enumerate(names, 1):
        meshes.set_lod_from_static_mesh(asset, level, imported(FOLDER / "Models" / f"{name}.glb", unreal.StaticMesh), 0, True)
    # Where a version lacks this, Unreal works the sizes out itself.
    if hasattr(meshes, "set_lod_screen_sizes"):
        meshes.set_lod_screen_sizes(asset, [1.0, *(FULL_DETAIL_SIZE / 2**level for level in range(len(names)))])


@functools.lru_cache(maxsize=None)
def mesh(name: str) -> Any:
    """The player meets a plant's trunk, and the triangles of anything else."""
    asset = imported(FOLDER / "Models" / f"{name}.glb", unreal.StaticMesh)
    plant = LEVEL["plants"].get(name)
    if plant is not None:
        set_levels_of_detail(asset, plant["levels"])
    body = asset.get_editor_property("body_setup")
    if plant is None:
        configured(body, collision_trace_flag=unreal.CollisionTraceFlag.CTF_USE_COMPLEX_AS_SIMPLE)
    elif plant["trunk"] is not None:
        radius, height = plant["trunk"]
        trunk = configured(unreal.KSphylElem(), radius=radius, length=2.0 * max(height - radius, 0.0))
        configured(body, agg_geom=configured(unreal.KAggregateGeom(), sphyl_elems=[trunk]))
    return asset


def node(material: Any, kind: Any, inputs: dict[str, Pin] | None = None, **properties: Any) -> Pin:
    expression = configured(Materials.create_material_expression(material, kind), **properties)
    for name, (source, output) in (inputs or {}).items():
        if not Materials.connect_material_expressions(source, output, expression, name):
            raise RuntimeError(f"{kind.__name__} has no input {name!r}")
    return expression, ""


def layer_maps(material: Any, layer: dict[str, Any]) -> list[Pin]:
    """A layer's colour, normal and roughness."""
    coordinates = node(material, unreal.MaterialExpressionLandscapeLayerCoords, mapping_scale=layer["quads_per_repeat"], mapping_rotation=layer["turn"])
    compression, sampler = unreal.TextureCompressionSettings, unreal.MaterialSamplerType
    kinds = [
        ("colour", compression.TC_DEFAULT, sampler.SAMPLERTYPE_COLOR, "RGB"),
        ("normal", compression.TC_NORMALMAP, sampler.SAMPLERTYPE_NORMAL, "RGB"),
        ("roughness", compression.TC_MASKS, sampler.SAMPLERTYPE_MASKS, "R"),
    ]
    pins: list[Pin] = []
    for name, settings, sampler_type, output in kinds:
        texture = imported(FOLDER / "Textures" / f"{layer['name']}_{name}.png", unreal.Texture2D)
        configured(texture, srgb=name == "colour", compression_settings=settings)
        # A shared sampler lets a material have more than sixteen textures.
        shared = unreal.SamplerSourceMode.SSM_WRAP_WORLD_GROUP_SETTINGS
        sample, _ = node(material, unreal.MaterialExpressionTextureSample, {"UVs": coordinates}, texture=texture, sampler_type=sampler_type, sampler_source=shared)
        pins.append((sample, output))
    return pins


def grass_type(layer: dict[str, Any]) -> Any:
    variety = configured(
        unreal.GrassVariety(),
        grass_mesh=mesh(layer["cover"]),
        grass_density=configured(unreal.PerPlatformFloat(), default=LEVEL["cover_per_100_m2"]),
        start_cull_distance=configured(unreal.PerPlatformInt(), default=4000),
        end_cull_distance=configured(unreal.PerPlatformInt(), default=5000),
        cast_dynamic_shadow=False,
    )
    return configured(made(f"Grass_{layer['name']}", unreal.LandscapeGrassType, unreal.LandscapeGrassTypeFactory()), grass_varieties=[variety])


def keep_copy_of_material() -> None:
    paths = (f"{ASSETS}/M_Landscape_Old{number}" for number in itertools.count(1))
    path = next(path for path in paths if not Assets.does_asset_exist(path))
    if Assets.duplicate_asset(f"{ASSETS}/M_Landscape", path) is None:
        raise RuntimeError(f"M_Landscape could not be copied to {path}, so it was not rebuilt.")
    unreal.log_warning(f"The layers have changed, so M_Landscape is made anew. Any edits of yours are in {path}.")


def build_material() -> None:
    """Sums the layers by their weights. It keeps a material that has these layers already, which you may have edited."""
    material = made("M_Landscape", unreal.Material, unreal.MaterialFactoryNew())
    layers: list[dict[str, Any]] = LEVEL["layers"]
    covered = [layer for layer in layers if layer["cover"] is not None]
    grass = [configured(unreal.GrassInput(), name=layer["name"], grass_type=grass_type(layer)) for layer in covered]
    built_for = Assets.get_metadata_tag(material, TAG)
    if built_for == json.dumps(layers):
        for file in sorted((FOLDER / "Textures").glob("*.png")):
            imported(file, unreal.Texture2D)
        return
    if built_for:
        keep_copy_of_material()
    Materials.delete_all_material_expressions(material)
    configured(material, blend_mode=unreal.BlendMode.BLEND_MASKED)

    def weight(name: str) -> Pin:
        return node(material, unreal.MaterialExpressionLandscapeLayerSample, parameter_name=name)

    def times(a: Pin, b: Pin) -> Pin:
        return node(material, unreal.MaterialExpressionMultiply, {"A": a, "B": b})

    def plus(a: Pin, b: Pin) -> Pin:
        return node(material, unreal.MaterialExpressionAdd, {"A": a, "B": b})

    weights = {layer["name"]: weight(layer["name"]) for layer in layers}
    shares = [[times(pin, weights[layer["name"]]) for pin in layer_maps(material, layer)] for layer in layers]
    outputs = [unreal.MaterialProperty.MP_BASE_COLOR, unreal.MaterialProperty.MP_NORMAL, unreal.MaterialProperty.MP_ROUGHNESS]
    for output, pins in zip(outputs, zip(*shares)):
        Materials.connect_material_property(functools.reduce(plus, pins)[0], "", output)
    visibility, _ = node(material, unreal.MaterialExpressionLandscapeVisibilityMask)
    Materials.connect_material_property(visibility, "", unreal.MaterialProperty.MP_OPACITY_MASK)
    if covered:
        grows = node(material, unreal.MaterialExpressionSubtract, {"B": weight("bare")}, const_a=1.0)
        amounts = {layer["name"]: times(weights[layer["name"]], grows) for layer in covered}
        node(material, unreal.MaterialExpressionLandscapeGrassOutput, amounts, grass_types=grass)
    Materials.layout_material_expressions(material)
    Materials.recompile_material(material)
    Assets.set_metadata_tag(material, TAG, json.dumps(layers))


def transform(numbers: Sequence[float]) -> unreal.Transform:
    return unreal.Transform(unreal.Vector(*numbers[0:3]), unreal.Quat(*numbers[3:7]).rotator(), unreal.Vector(*numbers[7:10]))


def actors() -> Any:
    kind: Any = unreal.EditorActorSubsystem
    return unreal.get_editor_subsystem(kind)


def spawn(kind: Any, name: str, group: str, numbers: Sequence[float] = (0, 0, 0, 0, 0, 0, 1, 1, 1, 1)) -> Any:
    actor = actors().spawn_actor_from_class(kind, unreal.Vector())
    actor.set_actor_transform(transform(numbers), False, True)
    actor.set_actor_label(LABEL_PREFIX + name)
    actor.set_folder_path(f"Landwright/{group}")
    return configured(actor, tags=[TAG])


def add_component(actor: Any, kind: Any) -> Any:
    system: Any = unreal.SubobjectDataSubsystem
    subobjects: Any = unreal.get_engine_subsystem(system)
    root = subobjects.k2_gather_subobject_data_for_instance(actor)[0]
    handle, _ = subobjects.add_new_subobject(unreal.AddNewSubobjectParams(parent_handle=root, new_class=kind))
    return Subobjects.get_object(Subobjects.get_data(handle))


def add_prop(prop: dict[str, Any], group: str) -> None:
    component = spawn(unreal.StaticMeshActor, prop["name"], group, prop["transform"]).static_mesh_component
    component.set_static_mesh(mesh(prop["model"]))
    component.set_cast_shadow(prop["shadows"])
    component.set_collision_profile_name("BlockAll" if prop["solid"] else "NoCollision")


def add_plants(tile: dict[str, Any]) -> None:
    numbers = array.array("d", (FOLDER / "Plants" / f"{tile['name']}.bin").read_bytes())
    places = (transform(numbers[at : at + NUMBERS_PER_TRANSFORM]) for at in range(0, len(numbers), NUMBERS_PER_TRANSFORM))
    actor = spawn(unreal.Actor, tile["name"], "Plants", [*numbers[0:3], 0, 0, 0, 1, 1, 1, 1])
    for batch in tile["plants"]:
        plant = LEVEL["plants"][batch["model"]]
        component = add_component(actor, unreal.HierarchicalInstancedStaticMeshComponent)
        component.set_static_mesh(mesh(batch["model"]))
        component.set_cull_distances(plant["range"], plant["range"])
        component.set_collision_profile_name("NoCollision" if plant["trunk"] is None else "BlockAll")
        component.add_instances([next(places) for _ in range(batch["count"])], False, True)


def add_light(light: dict[str, Any]) -> None:
    kinds = {"Directional": unreal.DirectionalLight, "Point": unreal.PointLight, "Spot": unreal.SpotLight}
    component = spawn(kinds[light["kind"]], light["name"], "Lights", light["transform"]).light_component
    component.set_mobility(unreal.ComponentMobility.MOVABLE)
    if light["kind"] != "Directional":
        configured(component, intensity_units=unreal.LightUnits.CANDELAS, attenuation_radius=light["range"])
    if light["kind"] == "Spot":
        configured(component, inner_cone_angle=light["cone"][0], outer_cone_angle=light["cone"][1])
    configured(component, intensity=light["intensity"], cast_shadows=light["shadows"])
    component.set_light_color(unreal.LinearColor(*light["colour"]))


def add_camera(camera: dict[str, Any]) -> None:
    component = spawn(unreal.CameraActor, camera["name"], "Cameras", camera["transform"]).camera_component
    configured(component, field_of_view=camera["fov"])
    if camera["ortho_width"] is not None:
        configured(component, projection_mode=unreal.CameraProjectionMode.ORTHOGRAPHIC, ortho_width=camera["ortho_width"])


def add_path(path: dict[str, Any]) -> None:
    spline = add_component(spawn(unreal.Actor, path["name"], "Paths"), unreal.SplineComponent)
    spline.set_spline_points([unreal.Vector(*point) for point in path["points"]], unreal.SplineCoordinateSpace.WORLD)
    configured(spline, spline_has_been_edited=True)


def load_own_actors() -> None:
    """A level with World Partition lists only the actors that are loaded."""
    partition: Any = unreal.WorldPartitionBlueprintLibrary
    own = [entry.guid for entry in partition.get_actor_descs() or [] if str(entry.label).startswith(LABEL_PREFIX)]
    if own:
        partition.load_actors(own)


def build() -> None:
    load_own_actors()
    everything = actors().get_all_level_actors()
    has_sky = any(isinstance(actor, unreal.SkyAtmosphere) and not actor.actor_has_tag(TAG) for actor in everything)
    if LEVEL["layers"]:
        build_material()
    actors().destroy_actors([actor for actor in everything if actor.actor_has_tag(TAG)])
    for tile in LEVEL["tiles"]:
        for piece in tile["pieces"]:
            add_prop(piece, "Ground")
        if tile["plants"]:
            add_plants(tile)
    for prop in LEVEL["props"]:
        add_prop(prop, "Props")
    for light in LEVEL["lights"]:
        add_light(light)
    for camera in LEVEL["cameras"]:
        add_camera(camera)
    for path in LEVEL["paths"]:
        add_path(path)
    spawn(unreal.PlayerStart, "Player Start", "Cameras", LEVEL["start"])
    if not has_sky:
        spawn(unreal.SkyAtmosphere, "Sky", "Lights")
        sky_light = spawn(unreal.SkyLight, "Sky Light", "Lights").light_component
        configured(sky_light, mobility=unreal.ComponentMobility.MOVABLE, real_time_capture=True)
    Assets.save_directory(ASSETS)


if __name__ == "__main__":
    build()
