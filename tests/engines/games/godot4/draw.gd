extends SceneTree

const TICKS_A_SECOND := 48


func _initialize() -> void:
	var scene: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://scene.json"))
	var view := SubViewport.new()
	view.size = Vector2i(scene.size, scene.size)
	view.disable_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	root.add_child(view)
	var ground := ColorRect.new()
	ground.size = view.size
	ground.color = Color8(scene.background[0], scene.background[1], scene.background[2])
	ground.light_mask = 0
	view.add_child(ground)
	if scene.has("light"):
		var night := CanvasModulate.new()
		night.color = Color.BLACK
		view.add_child(night)
		view.add_child(light(scene.light))
	await process_frame
	var stops := {}
	for item: Dictionary in scene.items:
		var node := make(scene.folder, item)
		node.position = Vector2(item.x, item.y)
		node.flip_h = item.has("isMirrored")
		node.scale /= scene.scale
		if item.has("zoom"):
			node.scale *= item.zoom
			node.texture_filter = CanvasItem.TEXTURE_FILTER_NEAREST_WITH_MIPMAPS
		view.add_child(node)
		stops[node] = roundi(item.get("seconds", 0) * TICKS_A_SECOND)
	for tick: int in stops.values().max() + 1:
		for node: Node in stops:
			if stops[node] == tick:
				node.process_mode = Node.PROCESS_MODE_DISABLED
		await process_frame
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://.drawn.png")
	quit()


func make(folder: String, item: Dictionary) -> AnimatedSprite2D:
	if item.has("file"):
		var placed := AnimatedSprite2D.new()
		placed.sprite_frames = load(folder + "/" + item.file)
		placed.animation = item.id
		return placed
	if item.has("id"):
		var id: String = item.id
		var sprite := AnimatedSprite2D.new()
		sprite.sprite_frames = load(folder + "/godot4-sprites.tres")
		sprite.animation = id
		return sprite
	var animation: String = item.animation
	var walker := AnimatedSprite2D.new()
	walker.sprite_frames = load(folder + "/godot4-animations.tres")
	walker.play(animation)
	return walker


func light(at: Dictionary) -> PointLight2D:
	var white := Image.create(512, 512, false, Image.FORMAT_RGBA8)
	white.fill(Color.WHITE)
	var node := PointLight2D.new()
	node.texture = ImageTexture.create_from_image(white)
	node.position = Vector2(at.x, at.y)
	node.height = 30
	return node
