#include "oncoloom/learn/solve.hpp"

#include <Eigen/Cholesky>

namespace oncoloom::learn {

Matrix<double> solve_with_ridge(Matrix<double> symmetric, double ridge, Matrix<double> rows) {
  if (rows.size() == 0) return rows;
  const auto size = static_cast<Eigen::Index>(symmetric.rows());
  Eigen::Map<Eigen::MatrixXd> matrix(symmetric.data(), size, size);
  matrix.diagonal().array() += ridge;
  // Eigen reads by column, so it sees each row as a right-hand side.
  Eigen::Map<Eigen::MatrixXd> sides(rows.data(), size, static_cast<Eigen::Index>(rows.rows()));
  Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(matrix).solveInPlace(sides);
  return rows;
}

Matrix<double> invert_with_ridge(Matrix<double> symmetric, double ridge) {
  Matrix<double> identity(symmetric.rows(), symmetric.rows());
  for (std::size_t i = 0; i < identity.rows(); ++i) identity(i, i) = 1;
  return solve_with_ridge(std::move(symmetric), ridge, std::move(identity));
}

}  // namespace oncoloom::learn
