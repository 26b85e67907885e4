# Draws what tools/godot/__init__.py asks for, and nothing in between.
extends Node

var callback = JavaScriptBridge.create_callback(answer)
var window = JavaScriptBridge.get_interface("window")
var viewport = SubViewport.new()
var kept = []  # A material that nothing holds would be freed, and compiled again.


# A project's PNGs are imported by the editor, which a runtime lacks.
class PngLoader extends ResourceFormatLoader:
	func _get_recognized_extensions():
		return PackedStringArray(["png"])

	func _handles_type(type):
		return type == "Texture2D"

	func _get_resource_type(path):
		return "Texture2D" if path.ends_with(".png") else ""

	func _load(path, _original, _threads, _cache):
		return ImageTexture.create_from_image(Image.load_from_file(path))


func _ready():
	ResourceLoader.add_resource_format_loader(PngLoader.new(), true)
	RenderingServer.render_loop_enabled = false
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(viewport)
	window.stage = callback


func answer(args):
	var job = JSON.parse_string(args[0])
	window.answer = JSON.stringify(call(job.verb, job))


func add(job):
	DirAccess.make_dir_recursive_absolute(job.folder)
	for file in job.files:
		var bytes = Marshalls.base64_to_raw(job.files[file])
		FileAccess.open(job.folder + file, FileAccess.WRITE).store_buffer(bytes)


func vector(parts):
	return Vector3(parts[0], parts[1], parts[2])


func material_at(path):
	var material = load(path)
	kept.append(material)
	if material is Shader:
		material = ShaderMaterial.new()
		material.shader = kept[-1]
		return material
	return material.duplicate()


func uniforms(job):
	var found = {}
	for each in material_at(job.material).shader.get_shader_uniform_list():
		found[each.name] = each.hint_string
	return found


func settings(job):
	var file = ConfigFile.new()
	file.load(job.path)
	var found = {}
	for key in file.get_section_keys("params"):
		found[key] = file.get_value("params", key)
	return found


func shape(thing):
	var node
	if thing.shape.ends_with(".glb"):
		var document = GLTFDocument.new()
		var state = GLTFState.new()
		document.append_from_file(thing.shape, state)
		node = document.generate_scene(state)
	else:
		node = MeshInstance3D.new()
		node.mesh = SphereMesh.new() if thing.shape == "sphere" else QuadMesh.new()
		if thing.shape == "sphere":
			node.mesh.radius = 1
			node.mesh.height = 2
		else:
			node.mesh.size = Vector2(2, 2)
	node.position = vector(thing.position)
	node.rotation_degrees = vector(thing.rotation)
	node.scale = vector(thing.scale)
	viewport.add_child(node)

	var material = material_at(thing.material)
	for key in thing.values:
		var value = thing.values[key]
		material.set_shader_parameter(key, Color(value) if value is String else value)
	for mesh in [node] + node.find_children("*", "MeshInstance3D", true, false):
		if mesh is MeshInstance3D:
			mesh.material_override = material
	for skeleton in node.find_children("*", "Skeleton3D", true, false):
		for bone in thing.pose:
			skeleton.set_bone_pose_position(skeleton.find_bone(bone), vector(thing.pose[bone]))
		skeleton.notification(Skeleton3D.NOTIFICATION_UPDATE_SKELETON)


func picture(job):
	viewport.size = Vector2i(job.size[0], job.size[1])
	var camera = Camera3D.new()
	camera.set_orthogonal(job.extent, 180, 220)
	camera.position.z = 200  # Godot takes highlights from this place, even with no perspective.
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.environment.ambient_light_energy = job.ambient
	if job.sky:
		camera.environment.sky = Sky.new()
		camera.environment.sky.sky_material = ProceduralSkyMaterial.new()
		camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_SKY
		if not job.ambient:
			camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_SKY
			camera.environment.ambient_light_energy = 1
	viewport.add_child(camera)
	if job.sun:
		var sun = DirectionalLight3D.new()
		sun.basis = Basis.looking_at(-vector(job.sun))
		sun.light_energy = vector(job.sun).length()
		viewport.add_child(sun)
	job.things.map(shape)
	for node in viewport.find_children("*", "Node3D", true, false):
		node.force_update_transform()
	for _frame in 3 if job.sky else 1:
		RenderingServer.force_draw(false)
	var png = viewport.get_texture().get_image().save_png_to_buffer()
	for node in viewport.get_children():
		node.free()
	return Marshalls.raw_to_base64(png)
