#include "io/lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oncoloom/core/error.hpp"

namespace oncoloom::io {

bool Lines::refill() {
  constexpr std::size_t chunk = std::size_t{1} << 18;
  buffer_.erase(0, begin_);
  end_ -= begin_;
  begin_ = 0;
  buffer_.resize(std::max(end_ + chunk, 2 * end_));
  const std::size_t count = bytes_.read(std::span(buffer_).subspan(end_));
  const std::string_view text(buffer_.data(), end_ + count);
  if (const std::size_t zero = text.find('\0', end_); zero != std::string_view::npos) {
    const auto before = std::ranges::count(text.substr(0, zero), '\n');
    throw InputError(fmt::format("{}:{}: expected text, found binary data", name_, number_ + before + 1),
                     "save workbooks and UTF-16 files as UTF-8 TSV or CSV; only gzip compression is read");
  }
  end_ += count;
  if (ending_ == 0 && text.find('\n') != std::string_view::npos) ending_ = '\n';
  if (ending_ == 0 && text.substr(0, end_ - 1).find('\r') != std::string_view::npos) ending_ = '\r';
  return count > 0;
}

std::optional<std::string_view> Lines::next() {
  const auto unread = [&] { return std::string_view(buffer_).substr(begin_, end_ - begin_); };
  std::size_t length = unread().find(ending_);
  while (length == std::string_view::npos && refill()) length = unread().find(ending_);
  if (begin_ == end_) return std::nullopt;

  std::string_view line = unread().substr(0, length);
  begin_ = std::min(end_, begin_ + line.size() + 1);
  while (line.ends_with('\r')) line.remove_suffix(1);
  if (++number_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return line;
}

}  // namespace oncoloom::io
