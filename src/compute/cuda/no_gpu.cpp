#include "compute/cuda/gpu.hpp"
#include "oncoloom/core/error.hpp"

// Takes the place of gpu.cpp in a build without CUDA.
namespace oncoloom::compute::cuda {
namespace {

[[noreturn]] void refuse() {
  throw Error("this build cannot use a GPU", "build with -DONCOLOOM_CUDA=ON, or pass --device cpu");
}

}  // namespace

const Card& card() { refuse(); }
void* allocate(std::size_t /*bytes*/) { refuse(); }
void release(void* /*address*/) {}
Parcel& borrow_parcel() { refuse(); }
void give_back(Parcel& /*parcel*/) {}
void post(Parcel& /*parcel*/) { refuse(); }
void check_health() { refuse(); }

}  // namespace oncoloom::compute::cuda
