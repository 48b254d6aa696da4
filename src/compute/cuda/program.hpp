#pragma once

#include <cstddef>
#include <cstdint>

/// What the host writes and the GPU reads: a unit's operations, a chunk at a time. One block of threads works
/// through a chunk, so hundreds of networks of any shapes train side by side with no launch for an operation.
/// nvcc compiles this header too, so it is C++20 and includes nothing of ours.
namespace oncoloom::compute::cuda {

using Count = std::uint32_t;

/// A View.
struct Cells {
  float* at;
  Count rows;
  Count cols;
  Count stride;
  bool turned;  ///< As a factor, it stands for its transpose.

  bool operator==(const Cells&) const = default;
};

/// What makes the values of `out`.
enum class Kind : std::uint8_t {
  product,   ///< a b + addend.
  pass,      ///< The addend, or its `rows`; without one, `number`.
  transfer,  ///< `a`, where it or `out` is in the chunk.
  transpose,
  gather_cols,
  mark_ones,
  softmax,
  softmax_backward,
  gaussian_loss,
  sample_gaussian,
  sample_gaussian_backward,
  absolute_sum,
  move_total,
};

/// What a product or a pass does with its values while they are still in registers.
enum class Finish : std::uint8_t { store, add, activate, slopes, bernoulli, squared, adam, descend };

enum class Curve : std::uint8_t { bent, elu, softplus, sigmoid };

struct Activating {
  Cells slopes;
  Curve curve;
  float leak;  ///< The slope of a bent line below zero.
  float dropout;
  Count all_cols;
  Count first_col;
  std::uint64_t key;
};

struct Bernoulli {
  const Count* words;
  const Count* rows;
  Count words_per_row;
  Count first_col;
};

/// The moments have the weights' stride.
struct Adam {
  float* weights;
  float* first_moment;
  float* second_moment;
  Count stride;
  float rate, beta1, beta2, epsilon, l1, l2;
  bool keep_zeros;
};

struct Updating {
  Adam weights;
  Adam bias;  ///< If it has weights, it takes the sums of b's columns as its gradient.
};

struct Descent {
  float rate, scale, threshold;
};

struct Ones {
  const Count* starts;
  const Count* columns;
  Count first_col;
};

struct Noise {
  std::uint64_t key;
  Count first_row;
  bool drawn;
};

struct Operation {
  Kind kind;
  Finish finish;
  bool aligned;  ///< All that the addend and the finish touch can be read four floats at a time.
  float number;
  Cells out, a, b, addend;
  const Count* rows;
  double* total;  ///< May be null.
  float* sums;    ///< If not null, a product leaves the sums of b's columns here.
  union {
    Activating activating;
    Cells other;  ///< Slopes or targets.
    Bernoulli bernoulli;
    Updating updating;
    Descent descent;
    Ones ones;
    Noise noise;
  };
};

/// A run of operations for one block, which may start once `after` segments have ended. The parts of a Split
/// have the same `after`, so that the blocks of a team can take one each.
struct Segment {
  Count first;
  Count end;
  Count after;
};

/// How a team shares a chunk. It is in the GPU's memory, and the last block to leave zeroes it.
struct Counters {
  Count taken, ended, left;
};

/// It lies in host memory that the GPU reads and writes directly.
struct Chunk {
  static constexpr std::size_t most_segments = 256;
  static constexpr std::size_t room = 252 << 10;

  Counters* counters;
  Count team;
  Count segment_count;
  Count done;  ///< The GPU's last word.
  Segment segments[most_segments];
  /// Operations fill it from the front, and values on their way to or from the GPU from the back.
  alignas(64) std::byte bytes[room];
};

/// A chunk for each block. A team's is there once for each member.
struct Launch {
  static constexpr std::size_t most_blocks = 480;
  Chunk* chunks[most_blocks];
};

}  // namespace oncoloom::compute::cuda
