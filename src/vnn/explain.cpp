#include "oncoloom/vnn/explain.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/subsystem.hpp"
#include "oncoloom/compute/wiring.hpp"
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

/// Each column counts as often as `counts` says.
void centre_rows(Matrix<double>& values, const std::vector<double>& counts) {
  const double all = std::reduce(counts.begin(), counts.end());
  for (std::size_t i = 0; i < values.rows(); ++i) {
    const double first = values(i, 0);  // taken off first, so that a constant row becomes exactly zero
    for (double& value : values.row(i)) value -= first;
    const double mean = dot(values.row(i), counts) / all;
    for (double& value : values.row(i)) value -= mean;
  }
}

/// Drugs x cell lines, centred on each drug's mean.
Matrix<double> centred_predictions(const Model& model, const Data& data) {
  const std::vector<float> pairs =
      model.evidence().found() ? model.predict_as_new(data) : model.predict(data);
  Matrix<double> predicted =
      Matrix<float>(data.cell_names.size(), data.drug_names.size(), pairs).transposed().cast<double>();
  centre_rows(predicted, std::vector<double>(predicted.cols(), 1));
  return predicted;
}

/// The cell lines that a term cannot tell apart, as one case each. That saves work, and keeps them tied.
struct Cases {
  explicit Cases(Indices numbers) : of_cell(std::move(numbers)) {
    Indices place(of_cell.size() + 1, absent);
    for (Index cell = 0; cell < of_cell.size(); ++cell) {
      Index& own = place[of_cell[cell]];
      if (own == absent) {
        own = static_cast<Index>(firsts.size());
        firsts.push_back(cell);
        counts.push_back(0);
      }
      ++counts[of_cell[cell] = own];
    }
  }

  void add_up(std::span<const double> by_cell, std::vector<double>& sums) const {
    sums.assign(counts.size(), 0);
    for (std::size_t cell = 0; cell < by_cell.size(); ++cell) sums[of_cell[cell]] += by_cell[cell];
  }

  /// Spearman's correlation over the cell lines, given the cases' sums of the other side's unit ranks.
  [[nodiscard]] double spearman(std::span<const double> values, const std::vector<double>& other) const {
    const Indices order = stats::rank(values).order;
    // Cases with different private genes often have one fitted value, but for rounding that must not rank
    // them.
    const double rounding = 1e-7 * (values[order.back()] - values[order.front()]);
    double below = 0;
    double product = 0;
    double squares = 0;
    for (std::size_t i = 0; i < order.size();) {
      double tied = 0;
      double sum = 0;
      for (const double least = values[order[i]]; i < order.size() && !(values[order[i]] > least + rounding);
           ++i) {
        tied += counts[order[i]];
        sum += other[order[i]];
      }
      const double centred = 2 * below + tied - static_cast<double>(of_cell.size());
      product += centred * sum;
      squares += centred * centred * tied;
      below += tied;
    }
    return squares > 0 ? product / std::sqrt(squares) : not_available;
  }

  Indices of_cell;
  Indices firsts;  ///< A cell line of each case.
  std::vector<double> counts;
};

/// Ridge regression on the leading principal components of some features of the cell lines.
class ComponentRidge {
 public:
  /// `features` x cases.
  ComponentRidge(Matrix<double> features, const std::vector<double>& counts) {
    centre_rows(features, counts);
    const auto weighted = [&](std::vector<double> by_case) {
      std::ranges::transform(by_case, counts, by_case.begin(), std::multiplies());
      return by_case;
    };
    constexpr std::size_t few = 40;  // with so few, private genes' equal eigenvalues can be among the largest
    const Matrix<double> loadings = learn::leading_eigenvectors(
        [&](const Matrix<double>& vector) {
          return times(features, weighted(combine(features, vector.flat())));
        },
        features.rows(), {.rank = term_width, .tolerance = features.rows() <= few ? 0 : 1e-8});
    double total = 0;
    for (std::size_t k = 0; k < term_width; ++k) {
      scores_[k] = combine(features, loadings.row(k));
      total += squares_[k] = dot(scores_[k], weighted(scores_[k]));
    }
    // The scale of a state is arbitrary, so the penalty follows it.
    constexpr double ridge = 1e-3;
    for (double& squares : squares_) squares += ridge * total / term_width;
  }

  /// `sums` are each case's of a centred outcome.
  [[nodiscard]] std::vector<double> fitted(std::span<const double> sums) const {
    std::vector<double> values(sums.size());
    for (std::size_t k = 0; k < term_width && squares_[k] > 0; ++k) {
      compute::add_scaled(dot(scores_[k], sums) / squares_[k], scores_[k], values);
    }
    return values;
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

/// The neurons of `terms`, and then `genes`, x `cells`.
Matrix<double> features_of(const Indices& terms, const Indices& genes, const Indices& cells,
                           const Matrix<float>& states, const BitMatrix& carriers) {
  Matrix<double> features(terms.size() * term_width + genes.size(), cells.size());
  std::size_t row = 0;
  const auto add_row = [&](auto value) { std::ranges::transform(cells, features.row(row++).begin(), value); };
  for (const Index term : terms) {
    for (std::size_t k = 0; k < term_width; ++k)
      add_row([&](Index cell) { return states(term * term_width + k, cell); });
  }
  for (const Index gene : genes) add_row([&](Index cell) { return carriers(gene, cell) ? 1 : 0; });
  return features;
}

std::vector<Rlipp> leading_terms(std::span<const double> of_term, std::span<const double> of_children,
                                 std::size_t most) {
  constexpr double least_denominator = 0.1;
  std::vector<double> ratios;
  for (std::size_t term = 0; term < of_term.size(); ++term) {
    const bool defined = of_children[term] >= least_denominator && !std::isnan(of_term[term]);
    ratios.push_back(defined ? of_term[term] / of_children[term] : -HUGE_VAL);
  }
  std::vector<Rlipp> leading;
  for (const Index term : largest(ratios, most)) {
    leading.push_back(
        {term, of_term[term], of_children[term], std::isinf(ratios[term]) ? not_available : ratios[term]});
  }
  return leading;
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
  parallel_blocks(predicted.rows(), 32, [&](std::size_t first, std::size_t drugs) {
    const Matrix<double> by_cell =
        Matrix<double>(drugs, predicted.cols(), predicted.flat().subspan(first * predicted.cols()))
            .transposed();
    for (Index gene = 0; gene < counts.size(); ++gene) {
      if (counts[gene] == 0 || counts[gene] == predicted.cols()) continue;
      std::vector<double> sums(drugs);
      for_each_one(carriers.row(gene), [&](Index cell) { compute::add_scaled(1, by_cell.row(cell), sums); });
      const double frequency = counts[gene] / static_cast<double>(predicted.cols());
      for (std::size_t d = 0; d < drugs; ++d)
        ranked[first + d].push_back(effect_of(gene, sums[d] / (counts[gene] * (1 - frequency)), frequency));
    }
    for (std::size_t d = 0; d < drugs; ++d) keep_leading(ranked[first + d], most);
  });
  return ranked;
}

std::vector<std::vector<Rlipp>> rlipp(const Model& model, const Data& data, std::size_t most,
                                      Monitor& monitor) {
  const Ontology& ontology = model.ontology();
  compute::Wiring wiring(ontology, data.genotypes.rows());
  const Matrix<float> states = model.states(data.genotypes);
  const Matrix<double> predicted = centred_predictions(model, data);
  const BitMatrix carriers = data.genotypes.transposed();
  std::vector<std::vector<double>> ranks(predicted.rows());
  parallel_for(ranks.size(), [&](std::size_t drug) {
    ranks[drug] = stats::unit_vector(stats::rank(predicted.row(drug)).values);
  });
  const auto terms = static_cast<Index>(ontology.terms.size());
  compute::Wiring::Scratch scratch;
  wiring.list_carriers(data.genotypes, all_indices(data.genotypes.rows()));
  wiring.find_cases({0, terms}, scratch);

  Matrix<double> of_term(predicted.rows(), terms);
  std::ranges::fill(of_term.flat(), not_available);
  Matrix<double> of_children = of_term;
  std::atomic<std::size_t> done = 0;
  parallel_for(ontology.genes.empty() ? 0 : terms, [&](std::size_t from_root) {  // the largest first
    const auto term = static_cast<Index>(terms - 1 - from_root);
    const Cases cases(wiring.cases_of(term));
    const ComponentRidge own(features_of({term}, {}, cases.firsts, states, carriers), cases.counts);
    const ComponentRidge below(
        features_of(ontology.children[term], ontology.annotations[term], cases.firsts, states, carriers),
        cases.counts);
    std::vector<double> sums;
    std::vector<double> rank_sums;
    for (std::size_t drug = 0; drug < ranks.size(); ++drug) {
      cases.add_up(predicted.row(drug), sums);
      cases.add_up(ranks[drug], rank_sums);
      of_term(drug, term) = cases.spearman(own.fitted(sums), rank_sums);
      of_children(drug, term) = cases.spearman(below.fitted(sums), rank_sums);
    }
    monitor.progress("RLIPP", static_cast<double>(++done) / terms);
  });
  std::vector<std::vector<Rlipp>> leading(predicted.rows());
  parallel_for(leading.size(), [&](std::size_t drug) {
    leading[drug] = leading_terms(of_term.row(drug), of_children.row(drug), most);
  });
  return leading;
}

}  // namespace oncoloom::vnn
