extends CharacterBody3D
## Walks the level from its player start. W, A, S and D move, Shift runs and Space jumps.
## Escape frees the mouse, and a click takes it again.

const WALK_M_PER_S: float = 4.0
const RUN_M_PER_S: float = 9.0
const JUMP_M_PER_S: float = 5.0
const RADIANS_PER_PIXEL: float = 0.0025
## A fall at this speed has left the level, and ends at the start.
const LOST_M_PER_S: float = 80.0

@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	_go_to_start()
	_camera.make_current()
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _unhandled_input(event: InputEvent) -> void:
	var motion: InputEventMouseMotion = event as InputEventMouseMotion
	if motion != null and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn: Vector2 = motion.relative * RADIANS_PER_PIXEL
		rotate_y(-turn.x)
		_camera.rotation.x = clampf(_camera.rotation.x - turn.y, -1.5, 1.5)
	elif event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _physics_process(delta: float) -> void:
	var wish: Vector3 = Vector3(_axis(KEY_A, KEY_D), 0.0, _axis(KEY_W, KEY_S)).normalized()
	var speed: float = RUN_M_PER_S if Input.is_physical_key_pressed(KEY_SHIFT) else WALK_M_PER_S
	velocity = basis * wish * speed + Vector3.UP * velocity.y
	if not is_on_floor():
		velocity += get_gravity() * delta
	elif Input.is_physical_key_pressed(KEY_SPACE):
		velocity.y = JUMP_M_PER_S
	move_and_slide()
	if velocity.y < -LOST_M_PER_S:
		_go_to_start()


func _axis(back: Key, forth: Key) -> float:
	return float(Input.is_physical_key_pressed(forth)) - float(Input.is_physical_key_pressed(back))


func _go_to_start() -> void:
	var start: Node3D = get_tree().get_first_node_in_group("player_start") as Node3D
	if start != null:
		global_transform = start.global_transform.translated(Vector3.UP * 0.5)
	velocity = Vector3.ZERO
