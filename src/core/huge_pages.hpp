#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace oncoloom {

inline constexpr std::size_t huge_page = std::size_t{1} << 21;

/// Faulting in small pages can take longer than filling them. It is only advice, so failure is fine.
inline void advise_huge_pages(void* start, std::size_t bytes, bool wanted) {
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page * huge_page, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  }
}

}  // namespace oncoloom
