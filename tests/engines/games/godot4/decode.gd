extends SceneTree
# Draws a page through `decode.gdshader`.


func _initialize() -> void:
	var page: Texture2D = load("res://assets/data/main-0.material.png")
	var view := SubViewport.new()
	view.size = page.get_size()
	view.disable_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(view)
	var material := ShaderMaterial.new()
	material.shader = load("res://decode.gdshader")
	material.set_shader_parameter("page", page)
	var sprite := Sprite2D.new()
	sprite.texture = page
	sprite.centered = false
	sprite.material = material
	view.add_child(sprite)
	await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://.drawn.png")
	quit()
