#include "oncoloom/io/spool.hpp"

#include "io/bed.hpp"

namespace oncoloom::io {

Spool::Spool() : reader_(open_for_reading(file_.path())) {}

void Spool::read_bytes(std::size_t offset, void* to, std::size_t count) const {
  read_exactly(*reader_, offset, to, count, "a scratch file");
}

}  // namespace oncoloom::io
