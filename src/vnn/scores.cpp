#include "vnn/scores.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/compute/linear.hpp"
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
/// Conjugate gradients solve for all the drugs at once, with a matrix product for each step.
class CellCovariance {
 public:
  /// Both are drugs x cell lines. `measured` is one where there is a residual, and zero elsewhere.
  CellCovariance(Matrix<float> residuals, Matrix<float> measured)
      : residuals_(std::move(residuals)),
        measured_(std::move(measured)),
        covariance_(measured_.cols(), measured_.cols()),
        in_(measured_.rows(), measured_.cols()),
        out_(measured_.rows(), measured_.cols()) {
    // Dividing by each cell line's count, and not each pair's, keeps the covariance positive semi-definite.
    Matrix<float> scaled = residuals_.transposed();
    const Matrix<float> tested = measured_.transposed();
    for (std::size_t cell = 0; cell < scaled.rows(); ++cell) {
      const float count = std::accumulate(tested.row(cell).begin(), tested.row(cell).end(), 0.0F);
      for (float& residual : scaled.row(cell)) residual /= std::sqrt(std::max(1.0F, count));
    }
    const compute::Tensor factor(scaled);
    compute::multiply(factor, compute::transposed(factor), covariance_);
  }

  Matrix<float> predict(double ridge) {
    constexpr int max_steps = 40;
    constexpr double tolerance = 1e-5;  // of the squared error
    Matrix<float> weights(measured_.rows(), measured_.cols());
    Matrix<float> errors = residuals_;
    Matrix<float> directions = residuals_;
    const double enough = tolerance * dot(errors.flat(), errors.flat());
    for (int step = 0; step < max_steps && dot(errors.flat(), errors.flat()) > enough; ++step) {
      Matrix<float> moved = times_covariance(directions);
      for (std::size_t d = 0; d < moved.rows(); ++d) {
        for (std::size_t cell = 0; cell < moved.cols(); ++cell) {
          moved(d, cell) =
              measured_(d, cell) * moved(d, cell) + static_cast<float>(ridge) * directions(d, cell);
        }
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

  Matrix<float> times_covariance(const Matrix<float>& rows) {
    compute::upload(rows.flat(), in_);
    compute::multiply(in_, covariance_, out_);
    return compute::download(out_);
  }

  Matrix<float> residuals_, measured_;
  compute::Tensor covariance_, in_, out_;
};

void add_cell_covariance(const Data& data, const learn::Split& rows, std::vector<double>& fitted) {
  constexpr double ridge = 0.25;  // of the residuals' variance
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
  const Matrix<float> predicted = CellCovariance(std::move(residuals), std::move(counts)).predict(ridge);
  for (const Index row : rows.held) fitted[row] += sd * predicted(data.drugs[row], data.cells[row]);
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

std::vector<Baseline> baselines(const Data& data, const learn::Split& rows) {
  const auto drugs = static_cast<double>(data.drug_names.size());
  const auto cells = static_cast<double>(data.cell_names.size());
  std::vector<Baseline> all;
  std::vector<double> fitted(data.size());
  add_group_means(data, rows.kept, Indices(fitted.size()), fitted);
  add_group_means(data, rows.kept, data.drugs, fitted);
  all.push_back({"drug_mean", pick(fitted, rows.held), drugs});
  add_group_means(data, rows.kept, data.cells, fitted);
  all.push_back({"two_means", pick(fitted, rows.held), drugs + cells});
  if (!rows.held.empty()) add_cell_covariance(data, rows, fitted);
  all.push_back({"cell_covariance", pick(fitted, rows.held), drugs + cells + cells * (cells + 1) / 2});
  return all;
}

}  // namespace oncoloom::vnn
