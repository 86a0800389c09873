
--- Loads the pages. `folder` is where this file is, within the game.
function M.load(folder)
  for _, page in ipairs(M.pages) do
    page.image = love.graphics.newImage(folder .. "/" .. page.color)
    page.image:setFilter(M.filter, M.filter)
  end
  for _, sprite in pairs(M.sprites) do
    local page, width, height = M.pages[sprite.page], sprite.width, sprite.height
    if sprite.rotated then
      width, height = height, width
    end
    sprite.quad = love.graphics.newQuad(sprite.x, sprite.y, width, height, page.width, page.height)
  end
  return M
end

--- The id of the frame that an animation shows after some seconds. One with `plays` stops on its last.
function M.frame(name, seconds)
  local animation = M.animations[name] or error("there is no animation " .. tostring(name), 2)
  local count = #animation.frames
  local step = math.floor(seconds * animation.fps)
  if animation.plays then
    step = math.max(0, math.min(step, animation.plays * count - 1))
  end
  return animation.frames[step % count + 1]
end

--- Draws a sprite with its pivot at (x, y), in world units, as `love.graphics.draw` would.
function M.draw(id, x, y, radians, scale_x, scale_y)
  local sprite = M.sprites[id] or error("there is no sprite " .. tostring(id), 2)
  local image, graphics = M.pages[sprite.page].image, love.graphics
  local mode, alpha_mode = graphics.getBlendMode()
  if M.premultiplied then
    graphics.setBlendMode(mode, "premultiplied")
  end
  graphics.push()
  graphics.translate(x or 0, y or 0)
  graphics.rotate(radians or 0)
  graphics.scale((scale_x or 1) / M.scale, (scale_y or scale_x or 1) / M.scale)
  if sprite.rotated then
    graphics.draw(image, sprite.quad, sprite.left, sprite.top + sprite.height, -math.pi / 2)
  else
    graphics.draw(image, sprite.quad, sprite.left, sprite.top)
  end
  graphics.pop()
  if M.premultiplied then
    graphics.setBlendMode(mode, alpha_mode)
  end
end

return M
