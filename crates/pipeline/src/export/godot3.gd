extends SpriteFrames
# Godot pairs an animation with its normals when it is named, but not when it is loaded.

func _init():
	for animation in get_animation_names():
		rename_animation(animation, "")
		rename_animation("", animation)
