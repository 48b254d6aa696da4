#include <omp.h>
#include <oneapi/dnnl/dnnl.h>

#include <stdexcept>

#include "oncoloom/compute/linear.hpp"

namespace oncoloom::compute {

void multiply(Factor a, Factor b, View out, Write write) {
  const std::size_t inner = a.transpose ? a.view.rows : a.view.cols;
  if (out.empty()) return;
  if (inner == 0) {
    if (write == Write::replace) fill(out, 0);
    return;
  }
  const auto dim = [](std::size_t size) { return static_cast<dnnl_dim_t>(size); };
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);  // how oneDNN is told to stay on this thread
  const dnnl_status_t status =
      dnnl_sgemm(a.transpose ? 'T' : 'N', b.transpose ? 'T' : 'N', dim(out.rows), dim(out.cols), dim(inner),
                 1, a.view.address, dim(a.view.stride), b.view.address, dim(b.view.stride),
                 write == Write::add ? 1 : 0, out.address, dim(out.stride));
  omp_set_num_threads(threads);
  if (status != dnnl_success) throw std::runtime_error("oneDNN could not multiply two matrices");
}

}  // namespace oncoloom::compute
