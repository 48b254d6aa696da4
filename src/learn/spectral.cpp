#include "oncoloom/learn/spectral.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/parallel.hpp"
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

/// The same by the Cholesky factor of their products, which is far quicker for long columns. Directions that
/// are 30,000 times shorter than the longest shrink to nothing.
void orthonormalise_long_columns(compute::View view) {
  constexpr std::size_t block = 2048;
  std::vector<Matrix<double>> parts((view.rows + block - 1) / block);
  parallel_blocks(view.rows, block, [&](std::size_t first, std::size_t count) {
    const compute::View rows = view.row_range(first, count);
    parts[first / block] = combine(compute::download(rows).transposed().cast<double>(), rows);
  });
  Matrix<double> inverse(view.cols, view.cols);
  MatrixXd products = as_columns(inverse);
  for (Matrix<double>& part : parts) products += as_columns(part);
  products.diagonal().array() += 1e-9 * products.diagonal().maxCoeff() + 1e-30;
  auto factor = as_columns(inverse).setIdentity();
  products.llt().matrixL().solveInPlace(factor);
  const compute::Tensor transform(inverse.cast<float>());
  parallel_blocks(view.rows, block, [&](std::size_t first, std::size_t count) {
    const compute::View rows = view.row_range(first, count);
    compute::copy(product(rows, false, transform), rows);
  });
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
  Eigen::Index next_check = 0;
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
    const bool whole = options.tolerance == 0;
    const bool last = steps == max_steps || (!whole && exhausted && restarted && steps > rank);
    if (!last && (whole || exhausted || steps <= rank || steps % 2 != 0 || steps < next_check)) continue;
    next_check = steps < 32 ? 0 : steps + steps / 6;  // a check costs the cube of the steps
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
  const bool is_tall = centred.rows > centred.cols;  // either side will do, and the shorter is cheaper
  for (int iteration = 1; iteration < iterations; ++iteration) {
    if (is_tall) orthonormalise_columns(basis);
    const compute::Tensor scores = product(centred, false, basis);
    if (!is_tall) orthonormalise_columns(scores);
    basis = {};
    basis = product(centred, true, scores);
  }
  (is_tall ? orthonormalise_columns : orthonormalise_long_columns)(basis);
  return basis;
}

}  // namespace oncoloom::learn
