# What is public: the pages of the reference, and the names on each, as paths from `potential_info`.
# A class lists its methods and properties; its other attributes come from its docstring. A constant has its description.
PotentialClassifier:
  about: Fit, use and explain a model of classes.
  names:
    PotentialClassifier: [
      fit, predict, predict_proba, decision_function, score, explain, contributions, compress, report, save,
      classes_, scores_, history_, teams_, frames_, kept_, rows_, output_names_,
      feature_importances_, feature_names_in_, n_features_in_, get_params, set_params, set_fit_request,
    ]
PotentialRegressor:
  about: Fit, use and explain a model of a number, a count or a cost.
  names:
    PotentialRegressor: [
      fit, predict, predict_interval, score, explain, contributions, compress, report, save,
      scores_, history_, teams_, frames_, kept_, rows_, output_names_,
      feature_importances_, feature_names_in_, n_features_in_, get_params, set_params, set_fit_request,
    ]
Explanation:
  about: What matters to a model, in which direction, and how surely.
  names:
    explain:
    Explanation: [
      table, interactions, summary, curve, pair, describe, calibration, thresholds, explain, compress, report,
      misleads, leading_pairs,
    ]
Scorecard:
  about: The curves and pairs as a predictor of their own, to read, edit and put to work.
  names:
    Scorecard: [
      predict, predict_proba, decision_function, predict_interval, score, contributions, reasons, to_frame, points,
      total_points, curve, with_curve, to_sql, fit, pairs, monotone, classes_, feature_names_in_, n_features_in_,
    ]
    estimators.cards.Card: [save]
History:
  about: Every layer of every network, at each step of learning.
  names:
    history.History: [weights, to_frame, frame_at, measures, collective, status, best_frame]
    model.selection.Team: [status]
    networks.Architecture: []
assimilation:
  about: The rules that multiply the weights as each step begins.
  names:
    Conventional: []
    SupposedMutualInformation: []
    ForcedSelectiveInformation: []
    CostControl: []
    assimilation.Rule: >
      The type of a rule: any function of one layer's weights, shaped `(networks, out, in)`, its `Layer` and the `Step`.
      It returns what the weights are multiplied by: a number, or a tensor that broadcasts against them.
    assimilation.Layer: [hidden]
    assimilation.Step: []
compression:
  about: Multiply any network's layers out into collective weights.
  names:
    compression.collective_weights:
    compression.mean_collective_weights:
    compression.partial_products:
    compression.relative_weights:
    compression.normalised:
    compression.layers_of:
experiments:
  about: Read a study's data, methods and protocol from `settings.ini`.
  names:
    experiments.load:
    experiments.names:
    experiments.Experiment: [table, compare, trial, shown_layers, shown_steps]
    experiments.claim:
    experiments.topic_factors:
files:
  about: Read a table, an example table, or a saved model.
  names:
    read_table:
    tables.open_table:
    tables.reader.Table: [cells]
    tables.TableError: []
    tables.TableNote: []
    datasets.load:
    load:
plots:
  about: Draw explanations, weights and studies with matplotlib.
  names:
    plots.importance:
    plots.effects:
    plots.curve:
    plots.curves:
    plots.interactions:
    plots.pair:
    plots.reasons:
    plots.waterfall:
    plots.calibration:
    plots.threshold:
    plots.hinton:
    plots.potentiality_map:
    plots.weight_grid:
    plots.strongest_connections:
    plots.weights_beside:
    plots.measure:
    plots.information:
    plots.selectivity:
    plots.depth:
    plots.against_depth:
    palette.POSITIVE: The blue that every figure gives to what is positive.
    palette.NEGATIVE: The orange that every figure gives to what is negative.
    palette.NEUTRAL: The grey of what has no sign, or may be noise.
studies:
  about: Compare methods on the same splits, many times over.
  names:
    studies.compare:
    studies.summarize:
    studies.paired:
    summaries.interval:
    studies.trial:
    studies.Trial: [mean_weights]
    studies.PROTOCOLS: The `Protocol` of each paper, under `"2018"` and `"2022"`.
    studies.Protocol: []
    studies.prune:
    studies.sparsest:
    studies.GradualPruning: []
    studies.pair_strengths:
theory:
  about: Measure the information in any layer's weights. An array gives an array, and a tensor a tensor.
  names:
    theory.potentiality:
    theory.conditional_probability:
    theory.marginal_probability:
    theory.entropy:
    theory.conditional_entropy:
    theory.mutual_information:
    theory.supposed_mutual_information:
    theory.relative_potentiality:
    theory.complementary_potentiality:
    theory.selective_potentiality:
    theory.selective_information:
    theory.cost:
    theory.ratio:
    theory.strong_share:
    theory.connected:
    theory.separation:
    theory.disentanglement:
    theory.as_tensor:
    theory.MEASURES: >
      The functions that a `History` applies to each layer, by name: `entropy`, `conditional_entropy`,
      `mutual_information`, `supposed_mutual_information`, `selective_potentiality`, `selective_information`, `cost`,
      `ratio` and `strong_share`.
widgets:
  about: Step through a model's learning, edit a card, and try the rules, in a notebook.
  names:
    explore:
    explorer.Explorer: [to_html, settings]
    edit:
    explorer.editor.Editor: [card, scores]
    Playground: [retrain]
