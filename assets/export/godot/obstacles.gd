extends MultiMeshInstance3D
## Gives each of these plants a shape that blocks the player, which a MultiMesh does not.

@export var shape: Shape3D


func _ready() -> void:
	var body: StaticBody3D = StaticBody3D.new()
	for index: int in multimesh.instance_count:
		var holder: int = body.create_shape_owner(body)
		body.shape_owner_set_transform(holder, multimesh.get_instance_transform(index))
		body.shape_owner_add_shape(holder, shape)
	add_child(body)
