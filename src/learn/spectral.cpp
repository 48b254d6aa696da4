#include "oncoloom/learn/spectral.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "oncoloom/core/error.hpp"
#include "oncoloom/learn/gram.hpp"

namespace oncoloom::learn {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Eigen keeps columns together, so this is the transpose.
Eigen::Map<MatrixXd> as_columns(Matrix<double>& rows) {
  return {rows.data(), static_cast<Eigen::Index>(rows.cols()), static_cast<Eigen::Index>(rows.rows())};
}

void orthogonalise(VectorXd& vector, const std::vector<VectorXd>& basis) {
  for (int pass = 0; pass < 2; ++pass) {  // one pass leaves too much when most of the vector cancels
    for (const VectorXd& earlier : basis) vector -= earlier.dot(vector) * earlier;
  }
}

void orthonormalise_columns(compute::View view) {
  using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Matrix<float> values = compute::download(view);
  Eigen::Map<RowMajor> matrix(values.data(), static_cast<Eigen::Index>(view.rows),
                              static_cast<Eigen::Index>(view.cols));
  const Eigen::HouseholderQR<Eigen::MatrixXf> qr{Eigen::MatrixXf(matrix)};
  const Eigen::MatrixXf basis = qr.householderQ() * Eigen::MatrixXf::Identity(matrix.rows(), matrix.cols());
  matrix = basis;
  compute::upload(values.flat(), view);
}

}  // namespace

Matrix<double> leading_eigenvectors(const SymmetricOperator& apply, std::size_t size,
                                    const LanczosOptions& options) {
  const auto length = static_cast<Eigen::Index>(size);
  const auto rank = static_cast<Eigen::Index>(std::min(options.rank, size));
  const auto max_steps = static_cast<Eigen::Index>(std::min(options.max_steps, size));
  Random random(size);
  std::vector<VectorXd> basis;
  VectorXd diagonal(max_steps);
  VectorXd beside(max_steps);
  VectorXd next(length);
  Eigen::SelfAdjointEigenSolver<MatrixXd> ritz;
  double scale = 0;
  bool exhausted = true;  // the vectors so far span an invariant subspace
  for (Eigen::Index steps = 1;; ++steps) {
    const bool restarted = exhausted;
    if (restarted) {
      for (double& value : next) value = random.normal();
      orthogonalise(next, basis);
    }
    const VectorXd& current = basis.emplace_back(next.normalized());
    next = VectorXd::Map(apply(Matrix<double>(1, size, {current.data(), size})).data(), length);
    diagonal[steps - 1] = current.dot(next);
    scale = std::max(scale, diagonal[steps - 1]);
    orthogonalise(next, basis);
    exhausted = next.norm() <= 1e-13 * scale;
    beside[steps - 1] = exhausted ? 0 : next.norm();

    // An invariant subspace may hold only one of several equal eigenvalues, so search on beyond it.
    const bool last = steps == max_steps || (exhausted && restarted && steps > rank);
    if (!last && (exhausted || steps <= rank || steps % 2 != 0)) continue;
    const double unit = scale > 0 ? scale : 1;
    ritz.computeFromTridiagonal(diagonal.head(steps) / unit, beside.head(steps - 1) / unit);
    const double residual =
        beside[steps - 1] * ritz.eigenvectors().row(steps - 1).tail(rank).cwiseAbs().maxCoeff();
    if (last || residual <= options.tolerance * unit * ritz.eigenvalues()[steps - 1]) break;
  }

  Matrix<double> vectors(options.rank, size);
  const auto steps = static_cast<Eigen::Index>(basis.size());
  for (Eigen::Index k = 0; k < rank; ++k) {
    auto vector = VectorXd::Map(vectors.row(k).data(), length);
    for (Eigen::Index i = 0; i < steps; ++i) vector += ritz.eigenvectors()(i, steps - 1 - k) * basis[i];
  }
  return vectors;
}

compute::Tensor principal_subspace(compute::View centred, std::size_t rank, Random random) {
  constexpr int iterations = 3;
  Matrix<float> start(centred.rows, rank);
  for (float& value : start.flat()) value = static_cast<float>(random.uniform(-1, 1));
  compute::Tensor basis = product(centred, true, compute::Tensor(start));
  for (int iteration = 1; iteration < iterations; ++iteration) {
    const bool is_tall = centred.rows > centred.cols;  // either side will do, and the shorter is cheaper
    if (is_tall) orthonormalise_columns(basis);
    const compute::Tensor scores = product(centred, false, basis);
    if (!is_tall) orthonormalise_columns(scores);
    basis = product(centred, true, scores);
  }
  orthonormalise_columns(basis);
  return basis;
}

Cholesky::Cholesky(Matrix<double> matrix) : factor_(std::move(matrix)) {
  auto whole = as_columns(factor_);
  const Eigen::LLT<Eigen::Ref<MatrixXd>> in_place(whole);
  if (in_place.info() != Eigen::Success) throw InputError("the features are too collinear to regress on");
}

Matrix<double> Cholesky::solve(Matrix<double> rows) const {
  const auto size = static_cast<Eigen::Index>(factor_.rows());
  const auto factor = MatrixXd::Map(factor_.data(), size, size);
  auto columns = as_columns(rows);
  factor.triangularView<Eigen::Lower>().solveInPlace(columns);
  factor.transpose().triangularView<Eigen::Upper>().solveInPlace(columns);
  return rows;
}

Matrix<double> Cholesky::inverse() const {
  Matrix<double> identity(factor_.rows(), factor_.rows());
  for (std::size_t i = 0; i < identity.rows(); ++i) identity(i, i) = 1;
  return solve(std::move(identity));
}

}  // namespace oncoloom::learn
