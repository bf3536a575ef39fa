"""blender.py GLB PLACES PNG WIDTH HEIGHT: imports a level, casts rays at its ground, and renders from its camera."""

import json
import sys

import bpy
from mathutils import Vector

glb, places, png, width, height = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=glb, export_import_convert_lighting_mode="COMPAT")
scene = bpy.context.scene
bpy.context.view_layer.update()


def ours(point):
    return [point.x, point.z, -point.y]


def height_at(x, z):
    """The lowest that a ray meets, since turf hangs over the top of a cliff."""
    hits = []
    for tile in (it for it in scene.objects if it.name.startswith("Ground ")):
        start = tile.matrix_world.inverted() @ Vector((x, -z, 100))
        while (found := tile.ray_cast(start, Vector((0, 0, -1))))[0]:
            hits.append((tile.matrix_world @ found[1]).z)
            start = found[1] - Vector((0, 0, 0.01))
    return min(hits, default=None)


def is_plant(thing):
    return thing.type == "MESH" and thing.data.name.split(".")[0] in ("Pine", "Rock")


scene.camera = next(it for it in scene.objects if it.type == "CAMERA")
scene.world = bpy.data.worlds.new("Sky")
scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.2, 0.27, 0.38, 1)
scene.view_settings.view_transform = "Standard"
scene.render.engine = "CYCLES"
scene.cycles.samples = 12
scene.cycles.use_denoising = False
scene.cycles.transparent_max_bounces = 64
scene.render.resolution_x, scene.render.resolution_y = int(width), int(height)
scene.render.filepath = png
bpy.ops.render.render(write_still=True)

beacon = scene.objects.get("Beacon")
print("\nRESULT", json.dumps({
    "heights": [height_at(x, z) for x, z in json.load(open(places))],
    "plants": [ours(it.matrix_world.translation) for it in scene.objects if is_plant(it)],
    "beacon": beacon and ours(beacon.matrix_world @ Vector((0.5, -0.5, 0.5))),
    "lights": sorted(it.data.type for it in scene.objects if it.type == "LIGHT"),
}))
