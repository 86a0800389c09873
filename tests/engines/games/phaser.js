import * as Phaser from "/phaser.js";

/** @param {Phaser.GameObjects.Sprite} sprite */
function enableLighting(sprite) {
  if (sprite.setLighting) sprite.setLighting(true);
  else sprite.setPipeline("Light2D");
}

export function draw({ size, background, items, light, bundles }) {
  function preload() {
    if (bundles) {
      this.load.multiatlas("world/town", "assets/phaser.world-town.json", "assets");
      this.load.animation("town animations", "assets/phaser-animations.world-town.json");
      return;
    }
    this.load.multiatlas("sprites", "assets/phaser.json", "assets");
    this.load.animation("animations", "assets/phaser-animations.json");
  }

  function add({ id, animation, seconds, isMirrored, x, y, width, height }) {
    if (bundles) return this.add.sprite(x, y, "world/town", id);
    id ??= this.anims.get(animation).frames[0].textureFrame;
    const { scale } = this.textures.getFrame("sprites", id).customData;
    if (width) {
      const panel = this.add.nineslice(x, y, "sprites", id).setSize(width * scale, height * scale);
      return panel.setScale(1 / scale);
    }
    if (!animation) {
      const sprite = this.add.sprite(x, y, "sprites", id).setScale(1 / scale);
      if (light) enableLighting(sprite);
      return sprite.setFlipX(Boolean(isMirrored));
    }
    const walker = this.add.sprite(x, y, "sprites").play(animation);
    for (let time = 0; time < 1000 * seconds; time++) walker.anims.update(time, 1);
    walker.anims.pause();
    if (light) enableLighting(walker);
    return walker.setScale(1 / scale);
  }

  return new Promise((resolve) => {
    function create() {
      if (light) this.lights.enable().setAmbientColor(0).addLight(light.x, light.y, 2000, 0xffffff, 1);
      items.forEach(add, this);
      this.game.events.once("postrender", () => resolve(this.game.canvas.toDataURL()));
    }
    new Phaser.Game({
      type: Phaser.WEBGL,
      width: size,
      height: size,
      backgroundColor: `rgb(${background})`,
      render: { antialias: false, antialiasGL: false, roundPixels: false },
      audio: { noAudio: true },
      scene: { preload, create },
    });
  });
}
