#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oncoloom/core/error.hpp"
#include "oncoloom/vnn/survivors.hpp"
#include "vnn/drugcell_fit.hpp"
#include "vnn/path.hpp"
#include "vnn/scores.hpp"
#include "vnn/study.hpp"

namespace oncoloom::vnn {
namespace {

/// Unless `whole`, only the lists of survivors are returned.
Archive fit(const Screen& screen, const Indices& rows, std::size_t terms, const Options& options, bool whole,
            run::Unit& unit) {
  if (options.as_published) {
    Archive model = fit_as_published(screen, rows, options, unit);
    return whole ? std::move(model) : Archive{.lists = std::move(model.lists)};
  }
  Path path(screen, rows, options, unit.random);
  path.start(Stage(unit.monitor, 0, options.rounds > 0 ? 0.25 : 1));
  path.prune_to(terms, Stage(unit.monitor, 0.25, 0.85));
  if (!whole) return {.lists = {{"terms", path.ontology().terms}, {"genes", path.ontology().genes}}};
  return path.model(true, Stage(unit.monitor, 0.85, 1));
}

void warn_of_size(const Screen& screen, const Indices& rows, const Ontology& left, const Options& options,
                  Monitor& monitor) {
  if (varying_genes(screen.data.genotypes.select_rows(Measured(screen.data, rows).cells)).empty()) {
    monitor.warn("no gene varies among the training cell lines, so the model cannot tell them apart");
    return;
  }
  if (options.rounds == 0) return;
  if (screen.ontology.terms.size() <= options.max_terms && !options.as_published) {
    monitor.warn(fmt::format("the ontology has only {} terms; lower --max-terms to prune it",
                             screen.ontology.terms.size()));
  }
  if (left.genes.empty()) {
    monitor.warn("no gene survived, so the model ignores the genotypes; lower --l0 or --group-lasso");
  }
  if (options.max_terms != 0 && left.terms.size() > options.max_terms.value_or(Options::most_terms)) {
    monitor.warn(fmt::format("{} terms are left after the last round; raise --rounds", left.terms.size()));
  }
}

void explain_missing_scores(const Result& result, const Options& options, Monitor& monitor) {
  if (result.test.size() == 0) {
    if (options.holdout > 0)
      monitor.warn(
          fmt::format("there are too few {} to hold any out, so nothing is scored", name_of(options.split)));
  } else if (std::isnan(result.scores.front().pearson)) {
    const bool constant = std::ranges::min(result.predicted) == std::ranges::max(result.predicted);
    monitor.warn(fmt::format("the scored pairs all have the same {}, so the network has no correlation",
                             constant ? "prediction" : "response"));
  }
}

/// What the test rows ask about: new cell lines or new drugs if most of them have one.
Split what_is_new(const Data& data, const learn::Split& rows) {
  const auto mostly_new = [&](const Indices& owners, std::size_t count) {
    const Indices seen = positions_in(pick(owners, rows.kept), count);
    return 2 * std::ranges::count(pick(seen, pick(owners, rows.held)), absent) > std::ssize(rows.held);
  };
  if (mostly_new(data.cells, data.cell_names.size())) return Split::cells;
  return mostly_new(data.drugs, data.drug_names.size()) ? Split::drugs : Split::pairs;
}

}  // namespace

Study study(const Screen& screen, const Indices& rows, const Options& options, run::Scheduler& scheduler) {
  if (options.folds == 1) throw UsageError("--folds: expected 0, or at least 2");
  Study done;
  std::size_t terms = options.max_terms.value_or(Options::most_terms);
  if (options.rounds > 0 && !options.max_terms && !options.as_published) {
    done.path = validate_sizes(screen, rows, options, scheduler);
    for (const PathPoint& point : done.path) terms = point.chosen ? point.max_terms : terms;
  }
  const std::vector<learn::Split> folds =
      make_folds(screen.data, rows, Split::cells, options.as_published ? 0 : options.folds,
                 scheduler.random("folds of cell lines"));
  Names ids{"model"};
  for (std::size_t k = 1; k <= folds.size(); ++k) ids.push_back(fmt::format("without cell lines {}", k));
  for (std::size_t k = 2; k <= options.runs; ++k) ids.push_back(fmt::format("run {}", k));
  std::vector<Archive> results = scheduler.run(
      "training", ids,
      [&](run::Unit& unit) {
        if (unit.index == 0 || unit.index > folds.size())
          return fit(screen, rows, terms, options, unit.index == 0, unit);
        return check_fold(screen, folds[unit.index - 1], terms, options, unit);
      },
      training_bytes(screen, options));

  Check check = weigh(screen.data, folds, std::span(results).subspan(1), network_name(options));
  const Stability stability = Stability::count(options.rounds > 0 ? results : std::span<const Archive>());
  done.model = std::move(results.front());
  done.new_cells = std::move(check.scores);
  if (!options.as_published) check.evidence.store(done.model);
  stability.store(done.model);
  const Indices cells = Measured(screen.data, rows).cells;
  if (options.as_published) done.model.lists["cells"] = pick(screen.data.cell_names, cells);
  GeneGroups::find(screen.ontology.genes, screen.data.genotypes.select_rows(cells), done.model.list("genes"))
      .store(done.model);
  return done;
}

Result train(const Inputs& inputs, const Options& options, run::Scheduler& scheduler) {
  if (inputs.test && options.split != Split::pairs) throw UsageError("--test takes the place of --split");
  const Screen screen = assemble(inputs, options.as_published, scheduler.monitor());
  const learn::Split rows = training_and_test(screen, options.split, options.holdout, scheduler);
  Study done = study(screen, rows.kept, options, scheduler);
  const Model model(std::move(done.model));
  warn_of_size(screen, rows.kept, model.ontology(), options, scheduler.monitor());

  Result result{.model = model.archive(),
                .history = nn::History::load(model.archive()),
                .path = std::move(done.path),
                .test = screen.data.select(rows.held),
                .predicted = model.predict(screen.for_model(model, rows.held))};
  Score& network = result.scores.emplace_back(
      score(network_name(options), screen.data, rows.held, as_doubles(result.predicted)));
  network.terms = static_cast<double>(model.ontology().terms.size());
  network.genes = static_cast<double>(genes_of(model.ontology().genes).size());
  for (const Baseline& baseline : baselines(screen.data, rows, scheduler.monitor())) {
    result.scores.push_back(score(baseline.name, screen.data, rows.held, baseline.predicted));
  }
  explain_missing_scores(result, options, scheduler.monitor());
  const Split question = what_is_new(screen.data, rows);
  for (Score& each : result.scores) each.split = question;
  result.scores.append_range(done.new_cells);
  return result;
}

}  // namespace oncoloom::vnn
