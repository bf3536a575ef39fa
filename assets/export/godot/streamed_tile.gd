extends Node3D
## Holds one tile of a large world, which is in the game only while the camera is near it.

## How many tiles away from the camera one is loaded.
const REACH: float = 8.0

@export var side_m: float = 128.0

var _tile: Node = null
var _is_loading: bool = false

@onready var _placeholder: InstancePlaceholder = $Placeholder


func _physics_process(_delta: float) -> void:
	var camera: Camera3D = get_viewport().get_camera_3d()
	if camera == null:
		return
	var eye: Vector3 = to_local(camera.global_position) / side_m
	var tiles_away: float = Vector2(eye.x - 0.5, eye.z - 0.5).length()
	if _tile != null:
		if tiles_away > REACH + 1.0:
			_tile.queue_free()
			_tile = null
	elif tiles_away < REACH:
		# The ground under the player is waited for.
		_load(tiles_away < 1.0)


func _load(must_wait: bool) -> void:
	var path: String = _placeholder.get_instance_path()
	if not _is_loading:
		_is_loading = ResourceLoader.load_threaded_request(path) == OK
	var status: int = ResourceLoader.load_threaded_get_status(path)
	if _is_loading and (must_wait or status == ResourceLoader.THREAD_LOAD_LOADED):
		var scene: PackedScene = ResourceLoader.load_threaded_get(path) as PackedScene
		_is_loading = false
		if scene != null:
			_tile = scene.instantiate()
			add_child(_tile)
