// What each control and measure means, in a line.

const HINTS = {
  player: "In a step, a rule rescales the weights (assimilation), and then they are trained. Play runs through the steps.",
  // Views
  weights: "Weights: each connection’s sign as a colour, and its size as the colour’s depth.",
  potentialities: "Potentialities: each weight’s size without its sign, which is what the rules act on.",
  compressed: "Compressed: the layers multiplied out from the inputs up, as if no unit bent its signal.",
  // Moments
  before: "Before assimilation: the weights as the previous step left them.",
  assimilated: "After assimilation: the weights as the rule left them, before this step’s training.",
  trained: "After training: the weights at the end of this step.",
  // Parts of a panel
  team: "A team is a set of networks of one design. The model blends its teams’ predictions.",
  network:
    "Each network trains on its own. It has learned if it beats a constant guess, collapsed if it does not, and " +
    "diverged if its weights or loss ran away.",
  overview: "Each layer, coloured against its largest value (max). Choose a layer to enlarge it.",
  enlarged: "Point at a cell to read it, or tab here and use the arrow keys.",
  collective: "All layers multiplied out: how far each input moves the output, as if no unit bent its signal.",
  losses:
    "Error on the rows trained on and on those held out; lower is better. The network predicts from its chosen step.",
  // Measures
  entropy: "How evenly the layer’s receiving units are used, in nats. High when all get a like share.",
  conditional_entropy: "How widely a sending unit spreads its weight, in nats. Zero when each feeds one unit.",
  mutual_information: "How far each sending unit has a partner of its own, in nats. Zero when all feed all alike.",
  supposed_mutual_information: "Mutual information if the receiving units were used evenly, in nats.",
  selective_potentiality: "Roughly, how many weights are strong: the sum of their sizes, over the largest.",
  selective_information: "Roughly, how many weights are weak: their number less the selective potentiality.",
  cost: "The layer’s total strength: the sum of its weights’ sizes.",
  ratio: "Selective information per unit of cost. High when a few small weights do the work.",
  strong_share: "The share of weights that are over a tenth of the layer’s largest.",
};

const hint = (name) => make("p.hint", {}, HINTS[name] ?? "");
