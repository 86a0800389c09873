// WebGL 2: lit quads from colour and material textures.

/**
 * @typedef {{ width: number, height: number, color: WebGLTexture, material?: WebGLTexture }} Textures
 * @typedef {import("./output.js").Field} Field
 * @typedef {import("./output.js").Picture} Picture
 * @typedef {{ hour: number, toward: number[], direct: number[], ambient: number[], sky: number[] }} Daylight
 * @typedef {{ x: number, y: number, zoom: number, layer: string, hour: number, lamp: number[], tint: string }} FrameOptions
 */

const FLOATS = 15;
const WHITE = [1, 1, 1, 1];
const WHOLE = [0, 0, Infinity, Infinity];
const FINISH = ["shininess", "translucency", "reflectivity"];
const PICTURE_LAYERS = ["lit", "color", "alpha", "normal"];

export class Renderer {
  /** The names of the layers that can be shown. */ layers = PICTURE_LAYERS.slice(0, 3);
  /** @type {WebGLProgram | undefined} */ #program;
  #source = "";
  #quads = new Float32Array(FLOATS * 4096);
  #count = 0;
  /** @type {Textures | undefined} */ #textures;
  #centre = [0, 0];
  #isFiltered = false;
  /** @type {Textures | undefined} */ #earth;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{ vertex: string, fragment: string, day: Daylight[] }} parts
   */
  constructor(gl, parts) {
    this.gl = gl;
    this.parts = parts;
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    [
      [2, 0],
      [4, 2],
      [4, 6],
      [1, 10],
      [4, 11],
    ].forEach(([size, offset], location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, 4 * FLOATS, 4 * offset);
      gl.vertexAttribDivisor(location, 1);
    });
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    this.reader = gl.createFramebuffer();
  }

  /** Compiles the shaders around a build's decoding functions. @param {string} decoders @param {Field[]} material */
  useMaterial(decoders, material) {
    const names = decoders ? material.map((field) => field.name) : [];
    const fields = names.filter((name) => !name.includes("."));
    const read = (/** @type {string} */ type, /** @type {string} */ name, /** @type {string} */ absent) => {
      const value = `filtered ? assetc_sample_${name}(materials, uv) : assetc_decode_${name}(assetc_fetch(materials, uv * assetc_size(materials)))`;
      const isStored = names.includes(name === "normal" ? "normal.x" : name);
      return `${type} read_${name}(vec2 uv) { return ${isStored ? `!hasMaterial ? ${absent} : ${value}` : absent}; }`;
    };
    const source = [
      decoders,
      "uniform sampler2D materials;\nuniform bool filtered, hasMaterial;",
      read("vec3", "normal", "vec3(0.0, 0.0, 1.0)"),
      ...[...new Set([...FINISH, ...fields])].map((name) => read("float", name, "0.0")),
      `float readField(int field, vec2 uv) { return ${fields.map((name, at) => `field == ${at} ? read_${name}(uv) : `).join("")}0.0; }`,
      this.parts.fragment,
    ].join("\n");
    if (source === this.#source) return;

    const gl = this.gl;
    const program = gl.createProgram();
    for (const [kind, text] of /** @type {const} */ ([
      [gl.VERTEX_SHADER, this.parts.vertex],
      [gl.FRAGMENT_SHADER, source],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, `#version 300 es\nprecision highp float;\nprecision highp sampler2D;\n${text}`);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(String(gl.getShaderInfoLog(shader)));
      gl.attachShader(program, shader);
      gl.deleteShader(shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.deleteProgram(this.#program ?? null);
    this.#program = program;
    this.#source = source;
    this.layers = decoders ? [...PICTURE_LAYERS, ...fields] : PICTURE_LAYERS.slice(0, 3);
  }

  /**
   * @param {number} width
   * @param {number} height
   * @param {(ImageBitmap | Uint8Array)[]} planes Colour, and then material if there is any.
   * @returns {Textures}
   */
  upload(width, height, planes) {
    const gl = this.gl;
    const [color, material] = planes.map((plane) => {
      const texture = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(
        gl.TEXTURE_2D,
        0,
        gl.RGBA8,
        width,
        height,
        0,
        gl.RGBA,
        gl.UNSIGNED_BYTE,
        /** @type {Uint8Array} */ (plane),
      );
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
      for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
        gl.texParameteri(gl.TEXTURE_2D, axis, gl.CLAMP_TO_EDGE);
      return texture;
    });
    return { width, height, color, material };
  }

  /** @param {Textures | undefined} textures */
  release(textures) {
    for (const texture of [textures?.color, textures?.material]) this.gl.deleteTexture(texture ?? null);
  }

  /** The colour and the material of one texel, read back as they were uploaded. @param {Textures} textures @param {number} x @param {number} y */
  texel(textures, x, y) {
    const gl = this.gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.reader);
    const texels = [textures.color, textures.material].flatMap((texture) => {
      if (!texture) return [];
      const texel = new Uint8Array(4);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
      gl.readPixels(x, y, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, texel);
      return [[...texel]];
    });
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    return texels;
  }

  /** @param {string} name */
  #uniform(name) {
    return this.#program ? this.gl.getUniformLocation(this.#program, name) : null;
  }

  /** Clears the picture and sets its camera and lights. @param {FrameOptions} options */
  begin({ x, y, zoom, layer, hour, lamp, tint }) {
    const gl = this.gl;
    const { day } = this.parts;
    gl.viewport(0, 0, gl.canvas.width, gl.canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT);
    // Positions go to the GPU relative to the centre, since 32-bit floats are too coarse far from the origin.
    this.#centre = [x, y];
    gl.uniform2f(this.#uniform("unitsToClip"), (2 * zoom) / gl.canvas.width, (-2 * zoom) / gl.canvas.height);
    gl.uniform1i(this.#uniform("layer"), Math.max(0, this.layers.indexOf(layer)));
    this.#isFiltered = zoom < 1;
    gl.uniform1i(this.#uniform("filtered"), Number(this.#isFiltered));
    gl.uniform1i(this.#uniform("materials"), 1);
    gl.uniform3f(this.#uniform("lampPlace"), lamp[0] - x, lamp[1] - y, lamp[2]);
    gl.uniform3fv(
      this.#uniform("lampColor"),
      [0, 2, 4].map((at) => toLinear(parseInt(tint.slice(at, at + 2), 16) / 255)),
    );

    const next = Math.max(
      1,
      day.findIndex((key) => key.hour >= hour),
    );
    const [a, b] = [day[next - 1], day[next]];
    const part = (hour - a.hour) / (b.hour - a.hour);
    for (const name of /** @type {const} */ (["toward", "direct", "ambient", "sky"])) {
      gl.uniform3fv(
        this.#uniform(name),
        a[name].map((from, axis) => from + (b[name][axis] - from) * part),
      );
    }
  }

  /**
   * Adds a sprite whose frame has its top left at (x, y).
   * @param {Picture} picture
   * @param {number} x
   * @param {number} y
   * @param {number[]} basis Where one texel to the right, and then one texel down, lead.
   * @param {number[]} part The box of the frame's texels to draw.
   * @param {number[]} color RGBA to multiply by.
   */
  add({ sprite, textures }, x, y, [rightX, rightY, downX, downY] = [1, 0, 0, 1], part = WHOLE, color = WHITE) {
    const fromX = Math.max(sprite.trim_x, part[0]);
    const fromY = Math.max(sprite.trim_y, part[1]);
    const width = Math.min(sprite.trim_x + sprite.width, part[2]) - fromX;
    const height = Math.min(sprite.trim_y + sprite.height, part[3]) - fromY;
    if (width <= 0 || height <= 0) return;
    if (textures !== this.#textures || FLOATS * this.#count === this.#quads.length) this.flush();
    this.#textures = textures;
    const left = x - this.#centre[0] + fromX * rightX + fromY * downX;
    const top = y - this.#centre[1] + fromX * rightY + fromY * downY;
    const sides = [width * rightX, width * rightY, height * downX, height * downY];
    const [cutX, cutY] = [fromX - sprite.trim_x, fromY - sprite.trim_y];
    const [across, down] = sprite.rotated ? [sprite.height - cutY - height, cutX] : [cutX, cutY];
    this.#quads.set(
      [left, top, ...sides, sprite.x + across, sprite.y + down, width, height, Number(sprite.rotated), ...color],
      FLOATS * this.#count++,
    );
  }

  /** Fills a box with flat, lit earth. @param {number[]} box */
  ground([left, top, right, bottom]) {
    const side = 4096;
    this.#earth ??= this.upload(1, 1, [new Uint8Array([118, 98, 78, 255])]);
    const sprite = /** @type {Picture["sprite"]} */ ({
      x: 0,
      y: 0,
      trim_x: 0,
      trim_y: 0,
      width: side,
      height: side,
      rotated: false,
    });
    this.gl.uniform1i(this.#uniform("filtered"), 1);
    this.add({ sprite, textures: this.#earth }, left, top, [(right - left) / side, 0, 0, (bottom - top) / side]);
    this.flush();
    this.gl.uniform1i(this.#uniform("filtered"), Number(this.#isFiltered));
  }

  /** Draws what has been added. @param {number[]} [columns] The only pixel columns to draw in: from, and to. */
  flush(columns) {
    const gl = this.gl;
    const textures = this.#textures;
    if (!textures || this.#count === 0) return;
    [textures.color, textures.material ?? textures.color].forEach((texture, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture);
    });
    gl.uniform1i(this.#uniform("hasMaterial"), Number(textures.material !== undefined));
    gl.bufferData(gl.ARRAY_BUFFER, this.#quads.subarray(0, FLOATS * this.#count), gl.STREAM_DRAW);
    if (columns) {
      gl.enable(gl.SCISSOR_TEST);
      gl.scissor(columns[0], 0, Math.max(0, columns[1] - columns[0]), gl.canvas.height);
    }
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, this.#count);
    gl.disable(gl.SCISSOR_TEST);
    this.#count = 0;
  }
}

/** @param {number} code */
const toLinear = (code) => (code <= 0.04045 ? code / 12.92 : ((code + 0.055) / 1.055) ** 2.4);
