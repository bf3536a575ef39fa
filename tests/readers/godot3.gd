# Gives the shapes in shapes.json to Godot 3's physics, and casts a ray down at each of its places.
# That has no holes in a height map, so a ray that meets a cell with a missing corner goes on.
# It also shifts a map that is scaled, so all is shrunk by the spacing here.
extends SceneTree

var input
var frames = 0


func _initialize():
	var file = File.new()
	file.open("res://shapes.json", File.READ)
	input = parse_json(file.get_as_text())
	for entry in input.shapes:
		var body = StaticBody.new()
		var holder = CollisionShape.new()
		for m in entry.chain:
			var step = Transform(Vector3(m[0], m[3], m[6]), Vector3(m[1], m[4], m[7]), Vector3(m[2], m[5], m[8]), Vector3(m[9], m[10], m[11]))
			holder.transform = step * holder.transform
		holder.shape = height_map(entry) if entry.has("heights") else triangles(entry.faces)
		holder.transform = holder.transform.scaled(Vector3.ONE / input.spacing)
		body.set_meta("entry", entry)
		body.add_child(holder)
		root.add_child(body)


func height_map(entry):
	var shape = HeightMapShape.new()
	shape.map_width = int(entry.width)
	shape.map_depth = int(entry.depth)
	var heights = PoolRealArray()
	for height in entry.heights:
		heights.append(0.0 if height == null else height)
	shape.map_data = heights
	return shape


func triangles(numbers):
	var shape = ConcavePolygonShape.new()
	var faces = PoolVector3Array()
	for at in range(0, numbers.size(), 3):
		faces.append(Vector3(numbers[at], numbers[at + 1], numbers[at + 2]))
	shape.set_faces(faces)
	return shape


func is_hole(hit):
	var entry = hit.collider.get_meta("entry")
	if not entry.has("heights"):
		return false
	var local = hit.collider.get_child(0).transform.affine_inverse().xform(hit.position)
	var first = int(local.z + (entry.depth - 1) / 2.0) * int(entry.width) + int(local.x + (entry.width - 1) / 2.0)
	for step in [0, 1, int(entry.width), int(entry.width) + 1]:
		if entry.heights[first + step] == null:
			return true
	return false


func _iteration(_delta):
	frames += 1
	if frames != 3:
		return false
	quit()
	var heights = []
	for place in input.places:
		var ends = [Vector3(place[0], 90, place[1]) / input.spacing, Vector3(place[0], -60, place[1]) / input.spacing]
		var hit = root.world.direct_space_state.intersect_ray(ends[0], ends[1])
		if hit and is_hole(hit):
			hit = root.world.direct_space_state.intersect_ray(ends[0], ends[1], [hit.collider])
		heights.append(hit.position.y * input.spacing if hit else null)
	print("RESULT ", to_json(heights))
	return false
