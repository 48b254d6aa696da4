#pragma once

#include <span>

#include "oncoloom/core/bit_matrix.hpp"
#include "oncoloom/core/matrix.hpp"

/// Vector kernels on ordinary memory, for the algorithms that are not networks.
namespace oncoloom::compute {

[[nodiscard]] Index count_ones(std::span<const Word> words);

[[nodiscard]] Index count_shared(std::span<const Word> a, std::span<const Word> b);

/// counts[r] = the ones that `words` shares with row r of `rows`, whose words are taken from `first_word`.
void count_shared(std::span<const Word> words, const BitMatrix& rows, std::size_t first_word,
                  std::span<Index> counts);

/// counts[j] += bit j. `counts` has an entry for every bit of `words`.
void add_bits(std::span<const Word> words, std::span<Index> counts);

/// out(v, i) = row i of `matrix` . row v of `vectors`, summed in double precision.
void dot_rows(const Matrix<float>& matrix, const Matrix<double>& vectors, Matrix<double>& out);

/// out[v * the number of rows + i] = row i . vector v, where both lie end to end and have `length` values.
void dot_rows(std::span<const double> rows, std::span<const double> vectors, std::size_t length,
              std::span<double> out);

/// out += factor * values.
void add_scaled(double factor, std::span<const double> values, std::span<double> out);

/// out[j] = the squared distance between columns `from` and j of `points` (dimensions x points).
void squared_distances(const Matrix<double>& points, std::size_t from, std::span<double> out);

/// The sum of weights[j] sqrt(squares[j]).
[[nodiscard]] double weighted_root_sum(std::span<const double> squares, std::span<const double> weights);

/// Multiplies each squares[j] by size sizes[j] / (size + sizes[j]), which gives Ward's cost of a merge,
/// and returns the least.
double ward_costs(double size, std::span<const double> sizes, std::span<double> squares);

}  // namespace oncoloom::compute
