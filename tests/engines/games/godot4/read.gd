extends SceneTree
# Saves what the game gets of each file: a page's texels, or a world's bytes.


func _initialize() -> void:
	var files: Array = JSON.parse_string(FileAccess.get_file_as_string("res://files.json"))
	for number in files.size():
		var path: String = files[number]
		var bytes: PackedByteArray
		if path.ends_with(".world"):
			bytes = FileAccess.get_file_as_bytes(path)
		else:
			var image: Image = load(path).get_image()
			image.convert(Image.FORMAT_RGBA8)
			bytes = image.get_data()
		FileAccess.open("res://%d.bytes" % number, FileAccess.WRITE).store_buffer(bytes)
	quit()
