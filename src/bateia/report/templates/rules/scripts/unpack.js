// Reads back the columns that packing.py wrote.

async function unpacked(columns, digits) {
  const values = new Uint8Array(128);
  [...digits].forEach((digit, value) => (values[digit.charCodeAt(0)] = value));

  function inflated(text, length) {
    const quads = new Uint32Array(text.length / 5);
    for (let at = text.length - 1; at >= 0; at--) {
      const quad = Math.floor(at / 5);
      quads[quad] = quads[quad] * digits.length + values[text.charCodeAt(at)];
    }
    const stream = new Response(new Uint8Array(quads.buffer, 0, length)).body;
    return new Response(stream.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
  }

  // The first bytes of all the numbers come first, then their second bytes, and so on.
  function numbers(planes, Type) {
    const width = Type.BYTES_PER_ELEMENT;
    const count = planes.length / width;
    const bytes = new Uint8Array(planes.length);
    for (let plane = 0; plane < width; plane++) {
      for (let at = 0; at < count; at++) bytes[at * width + plane] = planes[plane * count + at];
    }
    return new Type(bytes.buffer);
  }

  const readers = {
    json: (bytes) => JSON.parse(new TextDecoder().decode(bytes)),
    floats: (bytes) => numbers(bytes, Float64Array),
    integers: (bytes) => numbers(bytes, Int32Array).map((coded) => (coded >>> 1) ^ -(coded & 1)),
  };
  const reading = Object.entries(columns).map(async ([name, [kind, length, text]]) => [
    name,
    readers[kind](new Uint8Array(await inflated(text, length))),
  ]);
  return Object.fromEntries(await Promise.all(reading));
}

// Where each of several lists starts when they lie end to end, and where the last one ends.
function boundsOf(sizes) {
  const bounds = new Int32Array(sizes.length + 1);
  sizes.forEach((size, at) => (bounds[at + 1] = bounds[at] + size));
  return bounds;
}

function range(length) {
  return Array.from({ length }, (_, at) => at);
}
