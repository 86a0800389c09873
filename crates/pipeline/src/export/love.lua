
local function halved(level)
  local width, height = level:getDimensions()
  local smaller = love.image.newImageData(math.max(1, math.floor(width / 2)), math.max(1, math.floor(height / 2)))
  smaller:mapPixel(function(x, y)
    return level:getPixel(2 * x, 2 * y)
  end)
  return smaller
end

local function load_page(folder, page)
  local source = folder .. "/" .. page.color
  if page.mipmaps then
    source = {love.image.newImageData(source)}
    for _, file in ipairs(page.mipmaps) do
      table.insert(source, love.image.newImageData(folder .. "/" .. file))
    end
    -- LÖVE needs every level down to 1×1, and the build's stop where sprites would mix.
    while math.max(source[#source]:getDimensions()) > 1 do
      table.insert(source, halved(source[#source]))
    end
  end
  page.image = love.graphics.newImage(source, {mipmaps = M.mipmaps > 0})
  page.image:setFilter(M.filter, M.filter)
  page.image:setWrap(page.wrap or "clamp")
end

local function pages_of(bundle)
  if not bundle then
    return M.pages
  end
  local pages = {}
  for at, number in ipairs(M.bundles[bundle] or error("there is no bundle " .. tostring(bundle), 3)) do
    pages[at] = M.pages[number]
  end
  return pages
end

--- Loads every page, or those of a bundle such as "world/forest" or "atlas/ui".
--- `folder` is where this file is, within the game.
function M.load(folder, bundle)
  for _, page in ipairs(pages_of(bundle)) do
    if not page.image or not bundle then
      load_page(folder, page)
    end
    page.bundles = page.bundles or {}
    page.bundles[bundle or "all"] = true
  end
  for _, sprite in pairs(M.sprites) do
    local page, width, height = M.pages[sprite.page], sprite.width, sprite.height
    if page.image and not sprite.quad then
      if sprite.rotated then
        width, height = height, width
      end
      sprite.quad = love.graphics.newQuad(sprite.x, sprite.y, width, height, page.width, page.height)
    end
  end
  return M
end

--- Undoes a `load`. It frees the pages that no other loaded bundle has.
function M.unload(bundle)
  for _, page in ipairs(pages_of(bundle)) do
    if page.image then
      page.bundles[bundle or "all"] = nil
      if not next(page.bundles) then
        page.image:release()
        page.image = nil
      end
    end
  end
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
  local page, graphics = M.pages[sprite.page], love.graphics
  local image = page.image or error("the page of the sprite " .. id .. " is not loaded", 2)
  local mode, alpha_mode = graphics.getBlendMode()
  if M.premultiplied then
    graphics.setBlendMode(mode, "premultiplied")
  end
  graphics.push()
  graphics.translate(x or 0, y or 0)
  graphics.rotate(radians or 0)
  graphics.scale((scale_x or 1) / page.scale, (scale_y or scale_x or 1) / page.scale)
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
