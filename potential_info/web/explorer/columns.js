// The user's columns. A folded first layer has a few rows for each: what it sends to the units at each of its points.

const UNKNOWN_AXIS = { knots: [-1, 1], line: [-1, 1] };

/** Each column's name and axis, the `start` of its rows in the first layer, and each row's share of the table. */
function columnsOf(model) {
  let rows = 0;
  const columns = model.inputs.map((name, index) => {
    const column = { name, shares: [1], start: rows, ...(model.axes[index] ?? UNKNOWN_AXIS) };
    rows += column.shares.length;
    return column;
  });

  /** A matrix that starts at the inputs, with a row for each column: the spread of what it sends, which has no sign. */
  function fold(matrix) {
    if (!model.folded) return matrix;
    const width = matrix.columns;
    const squares = new Float64Array(columns.length * width);
    columns.forEach(({ start, shares }, index) =>
      shares.forEach((share, row) => {
        for (let j = 0, from = (start + row) * width; j < width; j++)
          squares[index * width + j] += share * matrix.values[from + j] ** 2;
      }),
    );
    const values = squares.map(Math.sqrt);
    return { rows: columns.length, columns: width, values, largest: largestOf(values), unsigned: true };
  }
  return { columns, rows, fold };
}

/** The output that the layers are multiplied out towards. In a softmax, only its lead over the others matters. */
function towards(model, redraw) {
  const output = menu("Output", [...model.outputs.entries()], redraw);
  output.selectedIndex = model.outputs.length - 1;
  const others = model.outputs.length - 1;
  const against = model.softmax ? (others > 1 ? " less the mean of the others" : " less the other output") : "";
  function product(weights) {
    const values = model.outputs.map((_, i) => (i === output.selectedIndex ? 1 : model.softmax ? -1 / others : 0));
    return weights.reduceRight((above, layer) => multiply(layer, above), { columns: 1, values });
  }
  return { element: make("small", {}, "towards ", others ? output : model.outputs[0], against), product };
}
