#include "vnn/scores.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::vnn {
namespace {

/// Adds to each pair's `fitted` value the mean residual of its group's training rows.
void add_group_means(const Data& data, const Indices& training, const Indices& groups,
                     std::vector<double>& fitted) {
  std::vector<double> sums(std::ranges::max(groups) + 1);
  std::vector<double> counts(sums.size());
  for (const Index row : training) {
    sums[groups[row]] += data.responses[row] - fitted[row];
    ++counts[groups[row]];
  }
  for (std::size_t row = 0; row < fitted.size(); ++row) {
    fitted[row] += sums[groups[row]] / std::max(1.0, counts[groups[row]]);
  }
}

/// Kriging of each drug's missing residuals from its measured ones, o: S[:, o] (S[o, o] + ridge I)^-1 r[o].
/// Conjugate gradients solve for many drugs at once, with a matrix product for each step.
class CellCovariance {
 public:
  /// Both are drugs x cell lines. `measured` is one where there is a residual, and zero elsewhere.
  CellCovariance(Matrix<float> residuals, const Matrix<float>& measured) {
    // Dividing by each cell line's count, and not each pair's, keeps the covariance positive semi-definite.
    std::vector<float> counts(measured.cols());
    for (std::size_t d = 0; d < measured.rows(); ++d)
      std::ranges::transform(counts, measured.row(d), counts.begin(), std::plus());
    for (std::size_t d = 0; d < residuals.rows(); ++d) {
      for (std::size_t cell = 0; cell < counts.size(); ++cell)
        residuals(d, cell) /= std::sqrt(std::max(1.0F, counts[cell]));
    }
    factor_ = compute::Tensor(residuals);
    if (factor_.cols > 2 * factor_.rows) return;  // it is then quicker to go through the factor
    covariance_ = compute::Tensor(factor_.cols, factor_.cols);
    compute::multiply(compute::transposed(factor_), factor_, covariance_);
    factor_ = {};
  }

  /// The multiply-adds of one step for all the drugs.
  static double work(double drugs, double cells) { return drugs * cells * std::min(cells, 2 * drugs); }

  /// For some rows of the constructor's arguments.
  [[nodiscard]] Matrix<float> predict(Matrix<float> errors, const Matrix<float>& measured) const {
    constexpr float ridge = 0.25F;  // of the residuals' variance
    constexpr int max_steps = 40;
    constexpr double tolerance = 1e-5;  // of the squared error
    Matrix<float> weights(measured.rows(), measured.cols());
    Matrix<float> directions = errors;
    const double enough = tolerance * dot(errors.flat(), errors.flat());
    for (int step = 0; step < max_steps && dot(errors.flat(), errors.flat()) > enough; ++step) {
      Matrix<float> moved = times_covariance(directions);
      for (std::size_t d = 0; d < moved.rows(); ++d) {
        for (std::size_t cell = 0; cell < moved.cols(); ++cell)
          moved(d, cell) = measured(d, cell) * moved(d, cell) + ridge * directions(d, cell);
        advance(moved.row(d), weights.row(d), errors.row(d), directions.row(d));
      }
    }
    return times_covariance(weights);
  }

 private:
  static void advance(std::span<const float> moved, std::span<float> weights, std::span<float> errors,
                      std::span<float> direction) {
    const double before = dot(errors, errors);
    const double curvature = dot(direction, moved);
    if (before < 1e-20 || curvature <= 0) return;
    const auto length = static_cast<float>(before / curvature);
    for (std::size_t i = 0; i < moved.size(); ++i) {
      weights[i] += length * direction[i];
      errors[i] -= length * moved[i];
    }
    const auto kept = static_cast<float>(dot(errors, errors) / before);
    for (std::size_t i = 0; i < moved.size(); ++i) direction[i] = errors[i] + kept * direction[i];
  }

  [[nodiscard]] Matrix<float> times_covariance(const Matrix<float>& values) const {
    const compute::Tensor rows(values);
    const compute::Tensor product(rows.rows, covariance_.empty() ? factor_.rows : rows.cols);
    if (!covariance_.empty()) {
      compute::multiply(rows, covariance_, product);
      return compute::download(product);
    }
    compute::multiply(rows, compute::transposed(factor_), product);
    compute::multiply(product, factor_, rows);
    return compute::download(rows);
  }

  compute::Tensor factor_, covariance_;  ///< The second is the first's square. One is empty.
};

/// Whether some held pair has both its cell line and its drug in training. For others it adds nothing.
bool asks_for_screened(const Data& data, const learn::Split& rows) {
  std::vector<bool> cells(data.cell_names.size());
  std::vector<bool> drugs(data.drug_names.size());
  for (const Index row : rows.kept) cells[data.cells[row]] = drugs[data.drugs[row]] = true;
  return std::ranges::any_of(rows.held,
                             [&](Index row) { return cells[data.cells[row]] && drugs[data.drugs[row]]; });
}

void add_cell_covariance(const Data& data, const learn::Split& rows, std::vector<double>& fitted) {
  Matrix<float> residuals(data.drug_names.size(), data.cell_names.size());
  Matrix<float> counts(residuals.rows(), residuals.cols());
  double squares = 0;
  for (const Index row : rows.kept) squares += std::pow(data.responses[row] - fitted[row], 2);
  const double sd = std::sqrt(squares / static_cast<double>(rows.kept.size()));
  if (sd == 0) return;
  for (const Index row : rows.kept) {
    float& mean = residuals(data.drugs[row], data.cells[row]);
    mean += (static_cast<float>((data.responses[row] - fitted[row]) / sd) - mean) /
            ++counts(data.drugs[row], data.cells[row]);
  }
  for (float& count : counts.flat()) count = std::min(count, 1.0F);
  const CellCovariance covariance(residuals, counts);
  const Indices drugs = all_indices(residuals.rows());
  parallel_blocks(drugs.size(), 192, [&](std::size_t first, std::size_t count) {
    const auto some = std::span(drugs).subspan(first, count);
    std::ranges::copy(covariance.predict(residuals.select_rows(some), counts.select_rows(some)).flat(),
                      residuals.row(first).data());
  });
  for (const Index row : rows.held) fitted[row] += sd * residuals(data.drugs[row], data.cells[row]);
}

}  // namespace

Score score(std::string model, const Indices& drugs, const std::vector<double>& predicted,
            const std::vector<double>& observed) {
  std::vector<Indices> by_drug(drugs.empty() ? 0 : std::ranges::max(drugs) + 1);
  for (Index i = 0; i < drugs.size(); ++i) by_drug[drugs[i]].push_back(i);
  std::vector<double> within;
  for (const Indices& rows : by_drug) {
    if (rows.size() < 3) continue;
    if (const double r = stats::pearson(pick(predicted, rows), pick(observed, rows)); !std::isnan(r)) {
      within.push_back(r);
    }
  }
  return {std::move(model), stats::pearson(predicted, observed), stats::mean(within)};
}

Score score(std::string model, const Data& data, const Indices& rows, const std::vector<double>& predicted) {
  return score(std::move(model), pick(data.drugs, rows), predicted, as_doubles(pick(data.responses, rows)));
}

std::vector<Baseline> baselines(const Data& data, const learn::Split& rows, Monitor& monitor) {
  const auto drugs = static_cast<double>(data.drug_names.size());
  const auto cells = static_cast<double>(data.cell_names.size());
  std::vector<Baseline> all;
  std::vector<double> fitted(data.size());
  add_group_means(data, rows.kept, Indices(fitted.size()), fitted);
  add_group_means(data, rows.kept, data.drugs, fitted);
  all.push_back({"drug_mean", pick(fitted, rows.held), drugs});
  add_group_means(data, rows.kept, data.cells, fitted);
  all.push_back({"two_means", pick(fitted, rows.held), drugs + cells});
  constexpr double max_work = 1e11;  // about half a minute in all
  if (CellCovariance::work(drugs, cells) > max_work) {
    monitor.note("cell_covariance is left out, as it would take minutes with so many cell lines and drugs");
    return all;
  }
  if (asks_for_screened(data, rows)) add_cell_covariance(data, rows, fitted);
  all.push_back({"cell_covariance", pick(fitted, rows.held), drugs + cells + cells * (cells + 1) / 2});
  return all;
}

}  // namespace oncoloom::vnn
