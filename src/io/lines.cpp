#include "io/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/resources.hpp"

namespace oncoloom::io {

bool Lines::refill() {
  constexpr std::size_t chunk = std::size_t{1} << 17;
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  // Its fields take several times the room of a line's text.
  if (2 * end_ > buffer_.size())
    require_memory(8 * static_cast<double>(end_), fmt::format("{}:{}: a line this long", name_, number_ + 1));
  buffer_.resize(std::max({buffer_.size(), end_ + chunk, 2 * end_}));
  const std::size_t count = bytes_.read(std::span(buffer_).subspan(end_));
  const std::string_view text(buffer_.data(), end_ + count);
  if (const std::size_t zero = text.find('\0', end_); zero != std::string_view::npos) {
    const auto before = std::ranges::count(text.substr(0, zero), '\n');
    throw InputError(fmt::format("{}:{}: expected text, found binary data", name_, number_ + before + 1),
                     "save workbooks and UTF-16 files as UTF-8 TSV or CSV; only gzip compression is read");
  }
  end_ += count;
  if (ending_ == 0 && text.contains('\n')) ending_ = '\n';
  if (ending_ == 0 && end_ > 0 && text.substr(0, end_ - 1).find('\r') != std::string_view::npos)
    ending_ = '\r';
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
