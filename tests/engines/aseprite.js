// Just enough of an Aseprite file to give an animation a repeat count.

/** @param {number[]} list */
const words = (...list) => Buffer.from(list.flatMap((word) => [word & 255, word >> 8]));
/** @param {string} name */
const text = (name) => Buffer.concat([words(name.length), Buffer.from(name)]);

/**
 * The file, its frames and their chunks all start with a length and a kind.
 * @param {number} kind
 * @param {Buffer[]} parts
 */
function block(kind, ...parts) {
  const bytes = Buffer.concat([words(0, 0, kind), ...parts]);
  bytes.writeUInt32LE(bytes.length);
  return bytes;
}

/**
 * @param {import("pngjs").PNG[]} pictures The frames, all of one size.
 * @param {Record<string, number>} tags The repeat count of each tag. Each spans all the frames.
 * @param {number} milliseconds How long a frame is shown.
 */
export function aseprite(pictures, tags, milliseconds) {
  const { width, height } = pictures[0];
  const tag = ([name, repeat]) => [
    words(0, pictures.length - 1),
    Buffer.alloc(1),
    words(repeat, 0, 0, 0, 0, 0),
    text(name),
  ];
  const firstChunks = [
    block(0x2004, words(1, 0, 0, 0, 0, 0, 255, 0), text("paint")),
    block(0x2018, words(Object.keys(tags).length, 0, 0, 0, 0), ...Object.entries(tags).flatMap(tag)),
  ];
  const frames = pictures.map(({ data }, number) => {
    const cel = block(0x2005, words(0, 0, 0), Buffer.from([255]), Buffer.alloc(9), words(width, height), data);
    const chunks = number === 0 ? [...firstChunks, cel] : [cel];
    return block(0xf1fa, words(chunks.length, milliseconds, 0, chunks.length, 0), ...chunks);
  });
  return block(0xa5e0, words(pictures.length, width, height, 32, 1), Buffer.alloc(112), ...frames);
}
