@tool
extends Node3D
## Builds the Terrain3D beneath it from the maps and the instances that Landwright exported.
##
## The first time, it does so by itself. After that the editor replaces the saved regions only when
## you press the button, since you may have sculpted them. A game uses the newest export meanwhile.

const INDEX: String = "res://landwright/terrain3d/index.json"
const FLOATS_PER_INSTANCE: int = 12

@export_tool_button("Rebuild Regions") var rebuild: Callable = build

@onready var _terrain: Terrain3D = $Terrain3D


func _ready() -> void:
	# A released game has the index and the saved regions, but not the maps to build new ones from.
	if not OS.has_feature("editor"):
		return
	var stamp: String = _read_index()["stamp"]
	if _terrain.data.get_region_count() == 0:
		build()
	elif FileAccess.get_file_as_string(_stamp_path()) != stamp:
		if Engine.is_editor_hint():
			push_warning("The export has changed. Select TerrainBuilder and press Rebuild Regions.")
		else:
			build()


func build() -> void:
	if not OS.has_feature("editor"):
		return
	var index: Dictionary = _read_index()
	var data: Terrain3DData = _terrain.data
	for region: Terrain3DRegion in data.get_regions_active():
		data.remove_region(region, false)
	var size: int = int(index["region_size"])
	_terrain.set("region_size", size)
	for entry: Dictionary in index["regions"]:
		var region: Terrain3DRegion = Terrain3DRegion.new()
		region.location = Vector2i(int(entry["x"]), int(entry["z"]))
		region.region_size = size
		region.vertex_spacing = _terrain.vertex_spacing
		region.height_map = _read_map(entry["height"], size)
		region.control_map = _read_map(entry["control"], size)
		region.modified = true
		data.add_region(region, false)
	data.update_maps()
	data.calc_height_range(true)
	for entry: Dictionary in index["instances"]:
		_plant(entry["file"], entry["batches"])
	_redraw_plants()
	if Engine.is_editor_hint():
		data.save_directory(_terrain.data_directory)
		var file: FileAccess = FileAccess.open(_stamp_path(), FileAccess.WRITE)
		file.store_string(index["stamp"])


## After Terrain3D 1.0, the flag to rebuild follows a mesh and a region.
func _redraw_plants() -> void:
	var has_flag_only: bool = _terrain.instancer.get_method_argument_count("update_mmis") == 1
	_terrain.instancer.callv("update_mmis", [true] if has_flag_only else [-1, Vector2i.MAX, true])


func _stamp_path() -> String:
	return _terrain.data_directory.path_join("stamp.txt")


func _read_index() -> Dictionary:
	return JSON.parse_string(FileAccess.get_file_as_string(INDEX))


## The control map's bits go into the floats as they are.
func _read_map(path: String, size: int) -> Image:
	var bytes: PackedByteArray = FileAccess.get_file_as_bytes(path)
	return Image.create_from_data(size, size, false, Image.FORMAT_RF, bytes)


func _plant(path: String, batches: Array) -> void:
	var numbers: PackedFloat32Array = FileAccess.get_file_as_bytes(path).to_float32_array()
	var next: int = 0
	for batch: Dictionary in batches:
		var transforms: Array[Transform3D] = []
		for _instance: int in int(batch["count"]):
			var columns: Array[Vector3] = []
			for at: int in range(next, next + 4):
				columns.append(Vector3(numbers[at], numbers[at + 4], numbers[at + 8]))
			transforms.append(Transform3D(columns[0], columns[1], columns[2], columns[3]))
			next += FLOATS_PER_INSTANCE
		_terrain.instancer.add_transforms(int(batch["mesh"]), transforms, PackedColorArray(), false)
