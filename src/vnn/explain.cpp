#include "oncoloom/vnn/explain.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/subsystem.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/spectral.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "oncoloom/stats/ranks.hpp"
#include "vnn/vectors.hpp"

namespace oncoloom::vnn {
namespace {

using compute::term_width;

GeneEffect effect_of(Index gene, double effect, double frequency) {
  return {gene, effect, std::abs(effect) * std::sqrt(frequency * (1 - frequency))};
}

void keep_leading(std::vector<GeneEffect>& effects, std::size_t most) {
  std::ranges::stable_sort(effects, std::greater(), &GeneEffect::importance);
  effects.resize(std::min(most, effects.size()));
  effects.shrink_to_fit();
}

void centre_rows(Matrix<double>& values) {
  for (std::size_t i = 0; i < values.rows(); ++i) {
    const bool constant = std::ranges::min(values.row(i)) == std::ranges::max(values.row(i));
    const double mean = stats::mean(values.row(i));
    for (double& value : values.row(i)) value = constant ? 0 : value - mean;
  }
}

/// Drugs x cell lines, centred on each drug's mean.
Matrix<double> centred_predictions(const Model& model, const Data& data) {
  const std::vector<float> pairs =
      model.evidence().found() ? model.predict_as_new(data) : model.predict(data);
  Matrix<double> predicted =
      Matrix<float>(data.cell_names.size(), data.drug_names.size(), pairs).transposed().cast<double>();
  centre_rows(predicted);
  return predicted;
}

/// Ridge regression on the leading principal components of some features of the cell lines.
class ComponentRidge {
 public:
  /// `features` x cell lines.
  explicit ComponentRidge(Matrix<double> features) {
    centre_rows(features);
    // Scores are summed from the features, so cell lines that are alike in those stay tied.
    const Matrix<double> loadings = learn::leading_eigenvectors(
        [&](const Matrix<double>& vector) { return times(features, combine(features, vector.flat())); },
        features.rows(), {.rank = term_width, .tolerance = 1e-8});
    double total = 0;
    for (std::size_t k = 0; k < term_width; ++k) {
      scores_[k] = combine(features, loadings.row(k));
      total += squares_[k] = dot(scores_[k], scores_[k]);
    }
    // The scale of a state is arbitrary, so the penalty follows it.
    constexpr double ridge = 1e-3;
    for (double& squares : squares_) squares += ridge * total / term_width;
  }

  [[nodiscard]] std::vector<double> fitted(std::span<const double> centred) const {
    std::vector<double> sum(centred.size());
    for (std::size_t k = 0; k < term_width && squares_[k] > 0; ++k) {
      compute::add_scaled(dot(scores_[k], centred) / squares_[k], scores_[k], sum);
    }
    return sum;
  }

 private:
  static std::vector<double> combine(const Matrix<double>& rows, std::span<const double> weights) {
    std::vector<double> sum(rows.cols());
    for (std::size_t i = 0; i < rows.rows(); ++i) compute::add_scaled(weights[i], rows.row(i), sum);
    return sum;
  }

  static Matrix<double> times(const Matrix<double>& rows, const std::vector<double>& vector) {
    Matrix<double> product(1, rows.rows());
    for (std::size_t i = 0; i < rows.rows(); ++i) product(0, i) = dot(rows.row(i), vector);
    return product;
  }

  std::array<std::vector<double>, term_width> scores_;
  std::array<double, term_width> squares_{};
};

/// The neurons of `terms`, and then `genes`, x cell lines.
Matrix<double> features_of(const Indices& terms, const Indices& genes, const Matrix<float>& states,
                           const BitMatrix& carriers) {
  Matrix<double> features(terms.size() * term_width + genes.size(), states.cols());
  std::size_t row = 0;
  for (const Index term : terms) {
    for (std::size_t k = 0; k < term_width; ++k) {
      std::ranges::copy(states.row(term * term_width + k), features.row(row++).begin());
    }
  }
  for (const Index gene : genes) {
    for_each_one(carriers.row(gene), [&](Index cell) { features(row, cell) = 1; });
    ++row;
  }
  return features;
}

}  // namespace

std::vector<std::vector<GeneEffect>> rank_markers(const Readout& readout, const Evidence& evidence,
                                                  const Names& drugs) {
  const double scale = evidence.found() ? evidence.slope : 1;
  std::vector<std::vector<GeneEffect>> ranked;
  for (const Index drug : NameIndex(readout.drugs).find(drugs)) {
    std::vector<GeneEffect>& effects = ranked.emplace_back();
    for (std::size_t m = 0; m < readout.markers.size() && drug != absent; ++m) {
      effects.push_back(effect_of(readout.markers[m],
                                  scale * readout.weights(drug, Readout::first_effect + m),
                                  readout.marker_frequencies[m]));
    }
    keep_leading(effects, effects.size());
  }
  return ranked;
}

std::vector<std::vector<GeneEffect>> rank_genes(const Model& model, const Data& data, std::size_t most) {
  const Matrix<double> predicted = centred_predictions(model, data);
  const BitMatrix carriers = data.genotypes.transposed();
  const Indices counts = data.genotypes.column_counts();
  std::vector<std::vector<GeneEffect>> ranked(predicted.rows());
  for (std::size_t drug = 0; drug < predicted.rows(); ++drug) {
    for (Index gene = 0; gene < counts.size(); ++gene) {
      if (counts[gene] == 0 || counts[gene] == predicted.cols()) continue;
      double sum = 0;
      for_each_one(carriers.row(gene), [&](Index cell) { sum += predicted(drug, cell); });
      const double frequency = counts[gene] / static_cast<double>(predicted.cols());
      ranked[drug].push_back(effect_of(gene, sum / (counts[gene] * (1 - frequency)), frequency));
    }
    keep_leading(ranked[drug], most);
  }
  return ranked;
}

std::vector<std::vector<Rlipp>> rlipp(const Model& model, const Data& data, Monitor& monitor) {
  constexpr double least_denominator = 0.1;
  const Ontology& ontology = model.ontology();
  const Matrix<double> predicted = centred_predictions(model, data);
  const Matrix<float> states = model.states(data.genotypes);
  const BitMatrix carriers = data.genotypes.transposed();
  std::vector<std::vector<double>> ranks;
  for (std::size_t drug = 0; drug < predicted.rows(); ++drug) {
    ranks.push_back(stats::unit_vector(stats::rank(predicted.row(drug)).values));
  }

  std::vector<std::vector<Rlipp>> all(predicted.rows(), std::vector<Rlipp>(ontology.terms.size()));
  std::atomic<std::size_t> done = 0;
  parallel_for(ontology.genes.empty() ? 0 : ontology.terms.size(), [&](std::size_t t) {
    const auto term = static_cast<Index>(t);
    const ComponentRidge own(features_of({term}, {}, states, carriers));
    const ComponentRidge below(
        features_of(ontology.children[term], ontology.annotations[term], states, carriers));
    for (std::size_t drug = 0; drug < all.size(); ++drug) {
      const auto spearman = [&](const ComponentRidge& ridge) {
        return dot(stats::unit_vector(stats::rank(ridge.fitted(predicted.row(drug))).values), ranks[drug]);
      };
      Rlipp& score = all[drug][term] = {term, spearman(own), spearman(below)};
      if (score.of_children >= least_denominator) score.ratio = score.of_term / score.of_children;
    }
    monitor.progress("RLIPP", static_cast<double>(++done) / static_cast<double>(ontology.terms.size()));
  });
  for (std::vector<Rlipp>& scores : all) {
    std::ranges::stable_sort(scores, std::greater(), [](const Rlipp& score) {
      return std::isnan(score.ratio) ? -HUGE_VAL : score.ratio;
    });
  }
  return all;
}

}  // namespace oncoloom::vnn
