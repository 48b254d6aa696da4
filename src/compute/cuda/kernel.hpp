#pragma once

#include <cuda_runtime_api.h>

#include "compute/cuda/program.hpp"

namespace oncoloom::compute::cuda {

/// Readies the kernel, and tells how many of its blocks fit a multiprocessor.
[[nodiscard]] cudaError_t load_kernel(int& blocks);

[[nodiscard]] cudaError_t start_kernel(const Launch& launch, std::size_t blocks, cudaStream_t stream);

}  // namespace oncoloom::compute::cuda
