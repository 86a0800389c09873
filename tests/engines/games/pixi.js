import { AnimatedSprite, Application, Assets, NineSliceSprite, Sprite, TextureStyle } from "/pixi.mjs";

export async function draw({ size, background, items }) {
  const app = new Application();
  await app.init({ width: size, height: size, preference: "webgl", background: `rgb(${background})` });
  TextureStyle.defaultOptions.scaleMode = "nearest";
  const sheet = await Assets.load("assets/pixi.json");

  function make({ id, animation, seconds, isMirrored, width, height }) {
    if (width) {
      const panel = new NineSliceSprite({ texture: Assets.get(id), width, height });
      return panel;
    }
    if (id) {
      const sprite = new Sprite(Assets.get(id));
      if (isMirrored) sprite.scale.x = -1;
      return sprite;
    }
    const { frames, fps, repeat } = sheet.data.meta.animations[animation];
    const ids = Array.from({ length: repeat ?? 1 }, () => frames).flat();
    const textures = ids.map((id) => Assets.get(id));
    const walker = new AnimatedSprite({ textures, animationSpeed: fps / 60, updateAnchor: true, autoPlay: true });
    walker.loop = !repeat;
    walker.update({ deltaTime: seconds * 60 });
    return walker;
  }

  for (const item of items) app.stage.addChild(make(item)).position.set(item.x, item.y);
  app.render();
  return app.canvas.toDataURL();
}
