extends Node3D
## Grows a tile's grass, flowers and pebbles near the camera, one patch in each frame.

const PATCH_M: float = 12.0
const REACH_M: float = 45.0

## The tile's samples, with a margin of one. Red is the height, and green numbers the mesh, from 1.
@export var samples: Image
@export var spacing_m: float = 1.0
@export var per_square_metre: float = 3.0
@export var meshes: Array[Mesh] = []

var _patches: Dictionary[Vector2i, Node3D] = {}

@onready var _size_m: Vector2 = Vector2(samples.get_size() - Vector2i(3, 3)) * spacing_m


func _process(_delta: float) -> void:
	var camera: Camera3D = get_viewport().get_camera_3d()
	if camera == null:
		return
	var local: Vector3 = to_local(camera.global_position)
	var eye: Vector2 = Vector2(local.x, local.z)
	for key: Vector2i in _patches.keys():
		if _middle_of(key).distance_to(eye) > REACH_M + PATCH_M:
			_patches[key].queue_free()
			_patches.erase(key)
	var reach: Vector2 = Vector2(REACH_M, REACH_M)
	var first: Vector2i = Vector2i((eye - reach).max(Vector2.ZERO) / PATCH_M)
	var end: Vector2i = Vector2i(((eye + reach).min(_size_m) / PATCH_M).ceil())
	if first.x >= end.x:
		return
	for z: int in range(first.y, end.y):
		for x: int in range(first.x, end.x):
			var key: Vector2i = Vector2i(x, z)
			if not _patches.has(key) and _middle_of(key).distance_to(eye) < REACH_M:
				_patches[key] = _grow(key)
				return


func _middle_of(key: Vector2i) -> Vector2:
	return (Vector2(key) + Vector2(0.5, 0.5)) * PATCH_M


func _grow(key: Vector2i) -> Node3D:
	var dice: RandomNumberGenerator = RandomNumberGenerator.new()
	dice.seed = hash(key)
	var batches: Dictionary[int, Array] = {}
	for _attempt: int in int(PATCH_M * PATCH_M * per_square_metre):
		var at: Vector2 = (Vector2(key) + Vector2(dice.randf(), dice.randf())) * PATCH_M
		if at.x >= _size_m.x or at.y >= _size_m.y:
			continue
		var kind: int = int(samples.get_pixelv(Vector2i((at / spacing_m).round()) + Vector2i.ONE).g)
		if kind > 0:
			var turn: Basis = Basis(Vector3.UP, dice.randf() * TAU) * dice.randf_range(0.8, 1.2)
			var batch: Array = batches.get_or_add(kind - 1, [])
			batch.append(_ground_at(at) * Transform3D(turn, Vector3.ZERO))
	var patch: Node3D = Node3D.new()
	for index: int in batches:
		patch.add_child(_instances_of(meshes[index], batches[index]))
	add_child(patch)
	return patch


## The place on the ground's triangle, leaning as that does.
func _ground_at(at: Vector2) -> Transform3D:
	var grid: Vector2 = at / spacing_m
	var cell: Vector2i = Vector2i(grid) + Vector2i.ONE
	var across: Vector2 = grid - grid.floor()
	var first: float = samples.get_pixelv(cell).r
	var last: float = samples.get_pixelv(cell + Vector2i.ONE).r
	var rise: Vector2
	if across.x > across.y:
		var east: float = samples.get_pixelv(cell + Vector2i(1, 0)).r
		rise = Vector2(east - first, last - east)
	else:
		var south: float = samples.get_pixelv(cell + Vector2i(0, 1)).r
		rise = Vector2(last - south, south - first)
	var normal: Vector3 = Vector3(-rise.x, spacing_m, -rise.y).normalized()
	var place: Vector3 = Vector3(at.x, first + rise.dot(across), at.y)
	return Transform3D(Basis(Quaternion(Vector3.UP, normal)), place)


func _instances_of(mesh: Mesh, places: Array) -> MultiMeshInstance3D:
	var multimesh: MultiMesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh
	multimesh.instance_count = places.size()
	for index: int in places.size():
		multimesh.set_instance_transform(index, places[index])
	var node: MultiMeshInstance3D = MultiMeshInstance3D.new()
	node.multimesh = multimesh
	node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return node
