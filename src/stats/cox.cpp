#include <Eigen/Cholesky>
#include <cmath>
#include <limits>

#include "oncoloom/stats/survival.hpp"
#include "stats/ties.hpp"

namespace oncoloom::stats {
namespace {

/// `Size` is 1 for the scans of one feature at a time, which then need no loops or allocations.
template <int Size>
class Model {
 public:
  using Vector = Eigen::Matrix<double, Size, 1>;
  using Square = Eigen::Matrix<double, Size, Size>;

  /// Standardises the covariates, so that one tolerance suits them all.
  Model(std::span<const Subject> subjects, const Matrix<double>& covariates)
      : subjects_(subjects),
        x_(Columns::Map(covariates.data(), static_cast<Eigen::Index>(covariates.cols()),
                        static_cast<Eigen::Index>(covariates.rows()))) {
    x_.colwise() -= x_.col(0).eval();  // a constant becomes exactly zero
    x_.colwise() -= x_.rowwise().mean().eval();
    scales_ = (x_.rowwise().squaredNorm() / static_cast<double>(x_.cols()))
                  .cwiseSqrt()
                  .cwiseMax(std::numeric_limits<double>::min());
    x_.array().colwise() /= scales_.array();
  }

  [[nodiscard]] CoxFit fit() const {
    constexpr int max_steps = 60;
    Vector beta = Vector::Zero(x_.rows());
    Point at = evaluate(beta);
    const Vector first_axis = Vector::Unit(x_.rows(), 0);
    if (at.solve(first_axis)[0] > 1e7) return {.log_likelihood = maximise(beta, at, max_steps)};
    const double log_likelihood = maximise(beta, at, max_steps);
    // Where the likelihood has no maximum, it flattens while Newton's steps stay as long as ever.
    if (std::abs(at.solve(at.gradient)[0]) > 1e-4 * std::max(1.0, std::abs(beta[0])) ||
        at.solve(first_axis)[0] > 1e7) {
      return {std::copysign(std::numeric_limits<double>::infinity(), beta[0]), not_available, log_likelihood};
    }
    return {beta[0] / scales_[0], std::sqrt(at.solve(first_axis)[0]) / scales_[0], log_likelihood};
  }

 private:
  using Columns = Eigen::Matrix<double, Size, Eigen::Dynamic>;

  struct Point {
    double log_likelihood = 0;
    Vector gradient;
    Square information;

    /// The small ridge holds still whatever the data leave undetermined.
    [[nodiscard]] Vector solve(const Vector& right) const {
      return (information + 1e-10 * Square::Identity(right.size(), right.size())).ldlt().solve(right);
    }
  };

  /// Sums of the risk, and of the risk times x and x x'.
  struct Moments {
    explicit Moments(Eigen::Index size) : first(Vector::Zero(size)), second(Square::Zero(size, size)) {}
    template <class X>
    void add(double risk, const X& x) {
      total += risk;
      first += risk * x;
      second.noalias() += (risk * x) * x.transpose();
    }
    void clear() {
      total = 0;
      first.setZero();
      second.setZero();
    }
    double total = 0;
    Vector first;
    Square second;
  };

  double maximise(Vector& beta, Point& at, int max_steps) const {
    for (int iteration = 0; iteration < max_steps; ++iteration) {
      Vector step = at.solve(at.gradient);
      const double expected_gain = step.dot(at.gradient) / 2;
      Point next = evaluate(beta + step);
      for (int halving = 0; halving < 30 && !(next.log_likelihood >= at.log_likelihood - 1e-9); ++halving) {
        next = evaluate(beta + (step /= 2));
      }
      if (!std::isfinite(next.log_likelihood)) break;
      beta += step;
      at = std::move(next);
      if (expected_gain < 1e-8) break;
    }
    return at.log_likelihood;
  }

  [[nodiscard]] Point evaluate(const Vector& beta) const {
    const Eigen::Index size = x_.rows();
    const Eigen::RowVectorXd predictor = beta.transpose() * x_;
    const Eigen::RowVectorXd risks = predictor.array().exp();
    Point at{0, Vector::Zero(size), Square::Zero(size, size)};
    Moments at_risk(size);
    Moments dying(size);
    Vector mean(size);
    for_each_tie(subjects_, &Subject::time, [&](std::size_t first, std::size_t last) {
      int deaths = 0;
      for (auto i = static_cast<Eigen::Index>(first); i < static_cast<Eigen::Index>(last); ++i) {
        at_risk.add(risks[i], x_.col(i));
        if (!subjects_[i].event) continue;
        if (deaths++ == 0) dying.clear();
        dying.add(risks[i], x_.col(i));
        at.log_likelihood += predictor[i];
        at.gradient += x_.col(i);
      }
      for (int k = 0; k < deaths; ++k) {
        const double gone = static_cast<double>(k) / deaths;
        const double total = at_risk.total - gone * dying.total;
        mean = (at_risk.first - gone * dying.first) / total;
        at.log_likelihood -= std::log(total);
        at.gradient -= mean;
        at.information += (at_risk.second - gone * dying.second) / total;
        at.information.noalias() -= mean * mean.transpose();
      }
    });
    return at;
  }

  std::span<const Subject> subjects_;
  Columns x_;  ///< covariates x subjects
  Vector scales_;
};

}  // namespace

CoxFit cox(std::span<const Subject> subjects, const Matrix<double>& covariates) {
  if (subjects.empty()) return {};
  return covariates.cols() == 1 ? Model<1>(subjects, covariates).fit()
                                : Model<Eigen::Dynamic>(subjects, covariates).fit();
}

}  // namespace oncoloom::stats
