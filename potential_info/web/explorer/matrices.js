// Unpack, multiply and paint weights. A matrix has a row for each sender and a column for each receiver.

function decode(text, Type = Float32Array) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new Type(bytes.buffer);
}

/** A function from a snapshot's number to its layers. */
function snapshotsOf(network, sizes) {
  const layers = network.codes.map((codes, k) => [decode(codes, Int16Array), decode(network.largest[k])]);
  return (snapshot) =>
    layers.map(([codes, scales], k) => {
      const [rows, columns, largest] = [sizes[k], sizes[k + 1], scales[snapshot]];
      const values = new Float64Array(rows * columns);
      for (let i = 0, at = snapshot * values.length; i < values.length; i++, at++) {
        values[i] = codes[at] === -32768 ? NaN : (codes[at] / 32767) * largest;
      }
      return { rows, columns, values, largest };
    });
}

function multiply(a, b) {
  const { rows, columns: inner, values: left } = a;
  const { columns, values: right } = b;
  const values = new Float64Array(rows * columns);
  for (let i = 0; i < rows; i++) {
    const to = i * columns;
    let k = 0;
    // Four rows of `b` at a time, which saves three of every four trips to the sums.
    for (; k + 4 <= inner; k += 4) {
      const at = i * inner + k;
      const [p, q, r, s] = [left[at], left[at + 1], left[at + 2], left[at + 3]];
      for (let j = 0, from = k * columns; j < columns; j++, from++)
        values[to + j] +=
          p * right[from] + q * right[from + columns] + r * right[from + 2 * columns] + s * right[from + 3 * columns];
    }
    for (; k < inner; k++)
      for (let j = 0; j < columns; j++) values[to + j] += left[i * inner + k] * right[k * columns + j];
  }
  return { rows, columns, values, largest: largestOf(values) };
}

function partialProducts([first, ...others]) {
  return others.reduce((products, layer) => [...products, multiply(products.at(-1), layer)], [first]);
}

/** One pixel a weight: the hue is its sign, and the opacity its size beside the layer's largest. */
function paint(canvas, { columns, values, largest, unsigned }, colours, firstRow, rows) {
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const image = new ImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  const { negative, broken } = colours;
  const positive = unsigned ? pixelOf(UNSIGNED) : colours.positive;
  for (let i = 0, at = firstRow * columns; i < pixels.length; i++, at++) {
    const value = values[at];
    const opacity = Math.round((255 * Math.abs(value)) / (largest || 1));
    pixels[i] = Number.isFinite(value) ? (value < 0 ? negative : positive) | (opacity << 24) : broken | (255 << 24);
  }
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
}

const pixelOf = (hex) => parseInt(hex.slice(1).match(/../g).reverse().join(""), 16);
