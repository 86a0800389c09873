import * as PIXI from "/pixi.mjs";

const { AnimatedSprite, Application, Assets, NineSliceSprite, Sprite, TextureStyle } = PIXI;

export async function draw({ size, background, items, bundles }) {
  const app = new Application();
  await app.init({ width: size, height: size, preference: "webgl", background: `rgb(${background})` });
  TextureStyle.defaultOptions.scaleMode = "nearest";
  // With a bundler, importing "pixi.js/ktx2" and "pixi.js/dds" does this.
  PIXI.extensions.add(PIXI.loadKTX2, PIXI.loadDDS);
  PIXI.setKTXTranscoderPath({ jsUrl: "/libktx.js", wasmUrl: "/libktx.wasm" });
  const sheet = await load();

  async function load() {
    if (!bundles) {
      const sheet = await Assets.load("assets/pixi.json");
      return sheet;
    }
    await Assets.init({ basePath: "assets", manifest: "pixi-manifest.json" });
    for (const bundle of bundles) await Assets.loadBundle(bundle);
  }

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

  for (const item of items) {
    const node = app.stage.addChild(make(item));
    node.position.set(item.x, item.y);
    if (item.zoom) node.scale.set(item.zoom);
  }
  app.render();
  return app.canvas.toDataURL();
}
