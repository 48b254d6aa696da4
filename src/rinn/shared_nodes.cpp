#include "oncoloom/rinn/shared_nodes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::rinn {
namespace {

/// For each input, the hidden units of one model that lie below it.
using Reach = std::vector<Indices>;

Reach reach_of(const CausalGraph& graph) {
  Reach reach(graph.inputs);
  const std::vector<Indices> labels = graph.labels();
  for (Index unit = 0; unit < labels.size(); ++unit) {
    for (const Index input : labels[unit]) reach[input].push_back(unit);
  }
  return reach;
}

/// How many models have each label of two or more of `genes`.
std::map<Indices, std::size_t> count_labels(const std::vector<Reach>& models, const Indices& genes) {
  std::map<Indices, std::size_t> counts;
  for (const Reach& reach : models) {
    std::map<Index, Indices> by_unit;
    for (const Index gene : genes) {
      for (const Index unit : reach[gene]) by_unit[unit].push_back(gene);
    }
    std::set<Indices> labels;
    for (auto& [unit, label] : by_unit) {
      if (label.size() > 1) labels.insert(std::move(label));
    }
    for (const Indices& label : labels) ++counts[label];
  }
  return counts;
}

/// Draws sets like one pathway.
class Controls {
 public:
  /// `carriers` may be empty, for no matching.
  Controls(const Indices& genes, const Indices& others, const Indices& carriers)
      : choices_(carriers.empty() ? others.size() : 10) {
    for (const Index gene : genes) {
      Indices& own = candidates_.emplace_back(others);
      if (carriers.empty()) continue;
      std::ranges::stable_sort(own, {}, [&](Index other) {
        return std::abs(std::log((carriers[other] + 1.0) / (carriers[gene] + 1.0)));
      });
    }
  }

  /// For each gene, one of its first few candidates that are not yet taken.
  [[nodiscard]] Indices draw(Random& random) const {
    Indices drawn;
    for (const Indices& own : candidates_) {
      std::size_t skip = random.below(std::min(choices_, own.size() - drawn.size()));
      drawn.push_back(*std::ranges::find_if(
          own, [&](Index other) { return std::ranges::count(drawn, other) == 0 && skip-- == 0; }));
    }
    return drawn;
  }

 private:
  std::size_t choices_;
  std::vector<Indices> candidates_;
};

double mean_carriers(const Indices& genes, const Indices& carriers) {
  if (carriers.empty()) return not_available;
  const Indices own = pick(carriers, genes);
  return stats::mean(std::vector<double>(own.begin(), own.end()));
}

/// The labels of one pathway, each beside the controls' best of its size.
std::vector<SharedNode> test_pathway(const std::vector<Reach>& models, const Indices& genes,
                                     const std::vector<Indices>& controls) {
  Matrix<double> best(genes.size() + 1, controls.size());
  for (std::size_t c = 0; c < controls.size(); ++c) {
    for (const auto& [label, count] : count_labels(models, controls[c])) {
      best(label.size(), c) = std::max(best(label.size(), c), static_cast<double>(count));
    }
  }
  std::vector<SharedNode> found;
  for (const auto& [label, count] : count_labels(models, genes)) {
    const auto others = best.row(label.size());
    const auto as_many = std::ranges::count_if(
        others, [observed = static_cast<double>(count)](double other) { return other >= observed; });
    found.push_back({0, label, count, stats::mean(others), stats::standard_deviation(others),
                     static_cast<double>(1 + as_many) / static_cast<double>(1 + controls.size())});
  }
  return found;
}

}  // namespace

SharedNodes find_shared_nodes(const Ensemble& ensemble, const SharedNodeOptions& options, Random random) {
  const Indices inputs = all_indices(ensemble.inputs.size());
  const Indices carriers = options.match_frequency ? ensemble.carriers() : Indices();
  Indices others;
  std::ranges::set_difference(inputs, ensemble.chosen, std::back_inserter(others));
  const SetMembers& pathways = ensemble.pathways;
  for (std::size_t set = 0; set < pathways.names.size(); ++set) {
    if (pathways.positions[set].size() <= others.size()) continue;
    throw InputError(
        fmt::format("{} has {} genes, but only {} alterations lie in no pathway to be its controls",
                    pathways.names[set], pathways.positions[set].size(), others.size()),
        "give fewer or smaller pathways");
  }

  SharedNodes result;
  std::vector<Reach> models;
  for (const Archive& model : ensemble.models) {
    const CausalGraph whole = weight_graph(model);
    result.thresholds.push_back(options.cut.threshold_for(whole, ensemble.chosen, Reading::weights));
    models.push_back(reach_of(whole.cut(inputs, result.thresholds.back())));
  }
  std::vector<std::vector<SharedNode>> by_pathway(pathways.names.size());
  result.carriers = result.control_carriers = std::vector<double>(by_pathway.size());
  parallel_for(by_pathway.size(), [&](std::size_t set) {
    const Indices& genes = pathways.positions[set];
    const Controls like(genes, others, carriers);
    Random own = random.derive(pathways.names[set]);
    std::vector<Indices> controls(options.controls);
    for (Indices& control : controls) {
      control = like.draw(own);
      result.control_carriers[set] += mean_carriers(control, carriers) / static_cast<double>(controls.size());
    }
    result.carriers[set] = mean_carriers(genes, carriers);
    by_pathway[set] = test_pathway(models, genes, controls);
  });

  std::vector<double> p;
  for (Index set = 0; set < by_pathway.size(); ++set) {
    for (SharedNode& label : by_pathway[set]) {
      label.pathway = set;
      p.push_back(result.labels.emplace_back(std::move(label)).p);
    }
  }
  const std::vector<double> q = stats::benjamini_hochberg(p);
  for (std::size_t i = 0; i < q.size(); ++i) result.labels[i].q = q[i];
  std::ranges::stable_sort(result.labels, {}, [&](const SharedNode& label) {
    return std::pair(label.p, models.size() - label.models);
  });
  return result;
}

}  // namespace oncoloom::rinn
