extends SceneTree
# Saves what the game gets of each file: a page's texels, or a world's bytes.


func _initialize() -> void:
	var file := File.new()
	file.open("res://files.json", File.READ)
	var files: Array = parse_json(file.get_as_text())
	for number in files.size():
		var path: String = files[number]
		var bytes: PoolByteArray
		if path.ends_with(".world"):
			file.open(path, File.READ)
			bytes = file.get_buffer(file.get_len())
		else:
			var image: Image = load(path).get_data()
			image.convert(Image.FORMAT_RGBA8)
			bytes = image.get_data()
		file.open("res://%d.bytes" % number, File.WRITE)
		file.store_buffer(bytes)
		file.close()
	quit()
