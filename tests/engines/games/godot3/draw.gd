extends SceneTree

const TICKS_A_SECOND := 48


func _initialize():
	var file = File.new()
	file.open("res://scene.json", File.READ)
	var scene = parse_json(file.get_as_text())
	var view = Viewport.new()
	view.size = Vector2(scene.size, scene.size)
	view.usage = Viewport.USAGE_2D
	view.render_target_v_flip = true
	view.render_target_update_mode = Viewport.UPDATE_DISABLED
	root.add_child(view)
	var ground = ColorRect.new()
	ground.rect_size = view.size
	ground.color = Color8(scene.background[0], scene.background[1], scene.background[2])
	ground.light_mask = 0
	view.add_child(ground)
	if scene.has("light"):
		view.add_child(light(scene.light))
	yield(self, "idle_frame")
	var stops := {}
	for item in scene.items:
		var node = make(scene.folder, item)
		node.position = Vector2(item.x, item.y)
		node.flip_h = item.has("isMirrored")
		node.scale /= scene.scale
		if scene.has("light"):
			node.material = CanvasItemMaterial.new()
			node.material.light_mode = CanvasItemMaterial.LIGHT_MODE_LIGHT_ONLY
		view.add_child(node)
		stops[node] = int(round(item.get("seconds", 0) * TICKS_A_SECOND))
	for tick in stops.values().max() + 1:
		for node in stops:
			if stops[node] == tick:
				node.stop()
		yield(self, "idle_frame")
	view.render_target_update_mode = Viewport.UPDATE_ALWAYS
	for _frame in 3:
		yield(self, "idle_frame")
	view.get_texture().get_data().save_png("res://.drawn.png")
	quit()


func make(folder, item):
	if item.has("file"):
		var placed = AnimatedSprite.new()
		placed.frames = load(folder + "/" + item.file)
		placed.animation = item.id
		return placed
	if item.has("id"):
		var id = item.id
		var sprite = AnimatedSprite.new()
		sprite.frames = load(folder + "/godot3-sprites.tres")
		sprite.animation = id
		return sprite
	var animation = item.animation
	var walker = AnimatedSprite.new()
	walker.frames = load(folder + "/godot3-animations.tres")
	walker.play(animation)
	return walker


func light(at):
	var white = Image.new()
	white.create(512, 512, false, Image.FORMAT_RGBA8)
	white.fill(Color.white)
	var node = Light2D.new()
	node.texture = ImageTexture.new()
	node.texture.create_from_image(white)
	node.position = Vector2(at.x, at.y)
	node.range_height = 30
	return node
