#pragma once

#include <cstddef>
#include <semaphore>
#include <string>

#include "compute/cuda/program.hpp"

/// The process's one GPU: the only calls of the CUDA runtime. Any thread may make them, and the first starts
/// the GPU, or throws an Error that says why there is none.
namespace oncoloom::compute::cuda {

struct Card {
  std::string name;
  std::size_t blocks = 0;  ///< How many run at once.
  double free_bytes = 0;   ///< At the start.
};
[[nodiscard]] const Card& card();

[[nodiscard]] void* allocate(std::size_t bytes);
/// No chunk that is yet to end may use it.
void release(void* address);

/// A chunk, and the means of waiting for it.
struct Parcel {
  Chunk* chunk = nullptr;
  std::size_t widest = 1;  ///< The most blocks that could work on it together.
  std::binary_semaphore ended{0};
};

/// The parcels on loan tell how many units share the GPU.
[[nodiscard]] Parcel& borrow_parcel();
void give_back(Parcel& parcel);
inline constexpr std::size_t parcels_per_unit = 2;

/// Has the GPU run the chunk. `ended` is released afterwards, also if the GPU has failed.
void post(Parcel& parcel);
/// Throws an Error if it has.
void check_health();

}  // namespace oncoloom::compute::cuda
