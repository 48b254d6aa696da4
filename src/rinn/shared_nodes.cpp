#include "oncoloom/rinn/shared_nodes.hpp"

#include <cmath>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/stats/inference.hpp"
#include "rinn/controls.hpp"

namespace oncoloom::rinn {
namespace {

/// Which hidden units lie below which inputs. The models' units are numbered in one run.
struct Reach {
  std::vector<Indices> units_of;  ///< By input, ascending.
  Indices model_of;               ///< By unit.

  void add_model(Index model, const std::vector<Indices>& labels) {
    for (const Indices& label : labels) {
      if (label.size() < 2) continue;
      for (const Index input : label) units_of[input].push_back(static_cast<Index>(model_of.size()));
      model_of.push_back(model);
    }
  }
};

/// Finds the labels of two or more genes of a set. A label is known by the sum of its genes' 64-bit hashes.
class LabelCounter {
 public:
  struct Label {
    Index unit;  ///< One that has it.
    Index size;
    Index models;
  };

  explicit LabelCounter(const Reach& reach) : reach_(reach), parts_(reach.model_of.size()) {}

  const std::vector<Label>& count(const Indices& genes) {
    shared_.clear();
    for (const Index gene : genes) {
      const std::uint64_t hash = Random(gene).next();
      for (const Index unit : reach_.units_of[gene]) {
        parts_[unit].hash += hash;
        if (++parts_[unit].size == 2) shared_.push_back(unit);
      }
    }
    std::ranges::sort(shared_, {}, [&](Index unit) { return std::pair(parts_[unit].hash, unit); });
    labels_.clear();
    for (std::size_t i = 0; i < shared_.size(); ++i) {
      const Index unit = shared_[i];
      if (i == 0 || parts_[unit].hash != parts_[shared_[i - 1]].hash) {
        labels_.push_back({unit, parts_[unit].size, 1});
      } else if (reach_.model_of[unit] != reach_.model_of[shared_[i - 1]]) {
        ++labels_.back().models;
      }
    }
    for (const Index gene : genes) {
      for (const Index unit : reach_.units_of[gene]) parts_[unit] = {};
    }
    return labels_;
  }

 private:
  struct Part {
    std::uint64_t hash = 0;
    Index size = 0;
  };
  const Reach& reach_;
  std::vector<Part> parts_;  ///< Of the set, above each unit.
  Indices shared_;
  std::vector<Label> labels_;
};

double mean_carriers(const Indices& genes, const Indices& carriers) {
  if (carriers.empty()) return not_available;
  double sum = 0;
  for (const Index gene : genes) sum += carriers[gene];
  return sum / static_cast<double>(genes.size());
}

/// `tally[m]` of the `controls` have a best label of this size in m models, for m from 1; the rest have none.
void compare(SharedNode& label, std::span<const Index> tally, double controls) {
  double sum = 0;
  double squares = 0;
  double as_many = 0;
  for (std::size_t m = 1; m < tally.size(); ++m) {
    sum += static_cast<double>(m * tally[m]);
    squares += static_cast<double>(m * m * tally[m]);
    as_many += m >= label.models ? tally[m] : 0;
  }
  label.control_mean = sum / controls;
  label.control_sd = std::sqrt((squares - sum * sum / controls) / (controls - 1));
  label.p = (1 + as_many) / (1 + controls);
}

/// The labels of one pathway, each beside the controls' best of its size.
std::vector<SharedNode> test_pathway(const Ensemble& ensemble, Index set, const Reach& reach,
                                     const ControlPool& pool, std::size_t controls, Random random) {
  const Indices& genes = ensemble.pathways.positions[set];
  LabelCounter counter(reach);
  std::vector<SharedNode> found;
  for (const LabelCounter::Label& label : counter.count(genes)) {
    Indices own = genes;
    std::erase_if(own,
                  [&](Index gene) { return !std::ranges::binary_search(reach.units_of[gene], label.unit); });
    found.push_back({set, std::move(own), label.models});
  }
  if (found.empty()) return found;
  std::ranges::sort(found, {}, &SharedNode::genes);

  Controls like(pool, genes);
  Matrix<Index> tally(genes.size() + 1, ensemble.models.size() + 1);
  Indices best(tally.rows());
  double control_carriers = 0;
  for (std::size_t c = 0; c < controls; ++c) {
    const Indices control = like.draw(random);
    control_carriers += mean_carriers(control, pool.carriers()) / static_cast<double>(controls);
    for (const auto& label : counter.count(control))
      best[label.size] = std::max(best[label.size], label.models);
    for (std::size_t size = 2; size < best.size(); ++size) ++tally(size, std::exchange(best[size], 0));
  }
  for (SharedNode& label : found) {
    compare(label, tally.row(label.genes.size()), static_cast<double>(controls));
    label.carriers = mean_carriers(genes, pool.carriers());
    label.control_carriers = control_carriers;
  }
  return found;
}

/// Sets each model's threshold too.
Reach reach_of(const Ensemble& ensemble, const Cut& cut, std::vector<double>& thresholds) {
  std::vector<std::vector<Indices>> labels(ensemble.models.size());
  thresholds.resize(labels.size());
  parallel_for(labels.size(), [&](std::size_t m) {
    const CausalGraph whole = weight_graph(ensemble.models[m], cut.least());
    thresholds[m] = cut.threshold_for(whole, ensemble.chosen, Reading::weights);
    labels[m] = whole.cut(all_indices(ensemble.inputs.size()), thresholds[m]).labels();
  });
  Reach reach{std::vector<Indices>(ensemble.inputs.size())};
  for (Index m = 0; m < labels.size(); ++m) reach.add_model(m, labels[m]);
  return reach;
}

}  // namespace

SharedNodes find_shared_nodes(const Ensemble& ensemble, const SharedNodeOptions& options, Random random) {
  const SetMembers& pathways = ensemble.pathways;
  const ControlPool pool(ensemble, options.match_frequency);
  SharedNodes result;
  const Reach reach = reach_of(ensemble, options.cut, result.thresholds);
  std::vector<std::vector<SharedNode>> by_pathway(pathways.names.size());
  parallel_for(by_pathway.size(), [&](std::size_t set) {
    by_pathway[set] = test_pathway(ensemble, static_cast<Index>(set), reach, pool, options.controls,
                                   random.derive(pathways.names[set]));
  });

  std::vector<double> p;
  for (std::vector<SharedNode>& labels : by_pathway) {
    for (SharedNode& label : labels) p.push_back(result.labels.emplace_back(std::move(label)).p);
  }
  const std::vector<double> q = stats::benjamini_hochberg(p);
  for (std::size_t i = 0; i < q.size(); ++i) result.labels[i].q = q[i];
  std::ranges::stable_sort(result.labels, {}, [&](const SharedNode& label) {
    return std::pair(label.p, ensemble.models.size() - label.models);
  });
  return result;
}

}  // namespace oncoloom::rinn
