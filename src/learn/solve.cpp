#include "oncoloom/learn/solve.hpp"

#include <Eigen/Cholesky>

#include "oncoloom/core/error.hpp"

namespace oncoloom::learn {

using Eigen::MatrixXd;

Cholesky::Cholesky(Matrix<double> symmetric, double ridge) : factor_(std::move(symmetric)) {
  if (factor_.size() == 0) return;
  const auto size = static_cast<Eigen::Index>(factor_.rows());
  Eigen::Map<MatrixXd> matrix(factor_.data(), size, size);
  matrix.diagonal().array() += ridge;
  const Eigen::LLT<Eigen::Ref<MatrixXd>> in_place(matrix);
  if (in_place.info() != Eigen::Success) throw InputError("the features are too collinear to regress on");
}

Matrix<double> Cholesky::solve(Matrix<double> rows) const {
  if (rows.size() == 0) return rows;
  const auto size = static_cast<Eigen::Index>(factor_.rows());
  const auto factor = MatrixXd::Map(factor_.data(), size, size);
  const auto substitute = [&](auto&& sides) {
    factor.triangularView<Eigen::Lower>().solveInPlace(sides);
    factor.transpose().triangularView<Eigen::Upper>().solveInPlace(sides);
  };
  // Eigen reads by column, so it sees each row as a right-hand side. As a matrix, a single one would have the
  // factor copied.
  if (rows.rows() == 1) {
    substitute(Eigen::VectorXd::Map(rows.data(), size));
  } else {
    substitute(MatrixXd::Map(rows.data(), size, static_cast<Eigen::Index>(rows.rows())));
  }
  return rows;
}

Matrix<double> Cholesky::inverse() const {
  Matrix<double> identity(factor_.rows(), factor_.rows());
  for (std::size_t i = 0; i < identity.rows(); ++i) identity(i, i) = 1;
  return solve(std::move(identity));
}

}  // namespace oncoloom::learn
