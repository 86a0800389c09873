function love.load()
  local scene = require("scene")
  local function load()
    if not scene.bundles then
      local sprites = require("assets.sprites").load("assets")
      return sprites
    end
    local sprites = require("assets.sprites")
    sprites.load("assets", "world/Dark Cave")
    sprites.load("assets", "world/town")
    sprites.unload("world/Dark Cave")
    assert(not pcall(sprites.draw, "far"), "an unloaded page is freed")
    return sprites
  end
  local sprites = load()
  local canvas = love.graphics.newCanvas(scene.size, scene.size)
  love.graphics.setCanvas(canvas)
  love.graphics.clear(love.math.colorFromBytes(scene.background))
  for _, item in ipairs(scene.items) do
    local id, animation, seconds, x, y = item.id, item.animation, item.seconds, item.x, item.y
    if item.isMirrored then
      sprites.draw(id, x, y, 0, -1, 1)
    elseif item.zoom then
      sprites.draw(id, x, y, 0, item.zoom)
    elseif id then
      sprites.draw(id, x, y)
    else
      sprites.draw(sprites.frame(animation, seconds), x, y)
    end
  end
  assert(select(2, love.graphics.getBlendMode()) == "alphamultiply", "the blend mode is put back")
  love.graphics.setCanvas()
  local file = assert(io.open("drawn.png", "wb"))
  file:write(canvas:newImageData():encode("png"):getString())
  file:close()
  love.event.quit()
end
