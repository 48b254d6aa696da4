#include "oncoloom/io/tsv.hpp"

#include <algorithm>
#include <utility>

#include "io/spelling.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::io {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 18;

}  // namespace

inline char* TsvWriter::start_cell(std::size_t longest) {
  if (used_ + longest + 2 > buffer_.size()) buffer_.resize(2 * (used_ + longest + 2));
  buffer_[used_] = '\t';
  return buffer_.data() + used_ + (column_ > 0 ? 1 : 0);
}

template <class Value>
inline void TsvWriter::end_cell(const char* end, Value value) {
  if (excerpt_.all_rows < Excerpt::max_rows && column_ < Excerpt::max_cols) {
    if (column_ == 0) excerpt_.rows.emplace_back();
    excerpt_.rows.back().emplace_back(std::in_place_index < std::is_same_v<Value, double> ? 1 : 0 >, value);
  }
  ++column_;
  used_ = end - buffer_.data();
}

void TsvWriter::cell(std::string_view text) {
  char* out = start_cell(2 * text.size() + 2);
  const bool quoted = text.starts_with('"') ||
                      std::ranges::any_of(text, [](char c) { return c == '\t' || c == '\r' || c == '\n'; });
  if (quoted) *out++ = '"';
  for (const char c : text) {
    *out++ = c;
    if (quoted && c == '"') *out++ = c;
  }
  if (quoted) *out++ = '"';
  end_cell(out, text);
}

void TsvWriter::cell(double value) {
  char* out = start_cell(longest_number);
  end_cell(exact_ ? spell_exactly(out, value) : spell_rounded(out, value), value);
}

void TsvWriter::cell(float value) { end_cell(spell(start_cell(longest_number), value), double{value}); }

void TsvWriter::integer(std::int64_t value) {
  end_cell(spell(start_cell(longest_number), value), static_cast<double>(value));
}

void TsvWriter::bits(std::span<const Word> words, std::size_t count) {
  const auto bit = [words](std::size_t j) { return words[j / word_bits] >> (j % word_bits) & 1; };
  std::size_t j = 0;
  for (; j < count && column_ < Excerpt::max_cols; ++j) cell(bit(j));
  start_cell(2 * (count - j));
  char* out = buffer_.data() + used_;
  used_ += 2 * (count - j);
  column_ += count - j;
  for (std::size_t k = 0; k < count - j; ++k) {
    out[2 * k] = '\t';
    out[2 * k + 1] = '0';
  }
  for_each_one(words, [&](Index one) {
    if (one >= j) out[2 * (one - j) + 1] = '1';
  });
}

void TsvWriter::end_row() {
  start_cell(0);
  buffer_[used_++] = '\n';
  ++excerpt_.all_rows;
  excerpt_.all_cols = std::exchange(column_, 0);
  if (output_ != nullptr && used_ >= block_bytes) flush();
}

void TsvWriter::rows(std::size_t count, const std::function<void(TsvWriter&, std::size_t)>& write) {
  std::size_t next = 0;
  const std::size_t start = flushed_ + used_;
  const auto written = [&] { return flushed_ + used_ - start; };
  // The first fill the excerpt, and show how long a row is.
  while (next < count && (output_ == nullptr || thread_count() == 1 ||
                          excerpt_.all_rows < Excerpt::max_rows || written() < block_bytes)) {
    write(*this, next++);
  }
  if (next == count) return;
  flush();
  const std::size_t each = std::max<std::size_t>(1, next * block_bytes / written());
  std::vector<TsvWriter> blocks(4 * static_cast<std::size_t>(thread_count()), TsvWriter());
  while (next < count) {
    const std::size_t together = std::min(count - next, each * blocks.size());
    parallel_blocks(together, each, [&](std::size_t first, std::size_t size) {
      TsvWriter block = std::move(blocks[first / each]);  // so that threads share no cache line
      block.exact_ = exact_;
      block.excerpt_.all_rows = Excerpt::max_rows;
      for (std::size_t i = first; i < first + size; ++i) write(block, next + i);
      blocks[first / each] = std::move(block);
    });
    for (TsvWriter& block : std::span(blocks).first((together + each - 1) / each)) {
      output_->write({block.buffer_.data(), std::exchange(block.used_, 0)});
      excerpt_.all_rows += block.excerpt_.all_rows - Excerpt::max_rows;
    }
    next += together;
  }
}

void TsvWriter::header(const Labels& labels, std::string_view corner) {
  cell(corner);
  for (const auto& feature : labels.features) cell(feature);
  end_row();
}

void TsvWriter::table(const BinaryTable& table, std::string_view corner) {
  header(table, corner);
  rows(table.samples.size(), [&](TsvWriter& out, std::size_t i) {
    out.cell(table.samples[i]);
    out.bits(table.values.row(i), table.features.size());
    out.end_row();
  });
}

void TsvWriter::flush() {
  flushed_ += used_;
  output_->write({buffer_.data(), std::exchange(used_, 0)});
}

Excerpt write_tsv(const std::string& path, const std::function<void(TsvWriter&)>& rows) {
  Output output(path);
  TsvWriter writer(output);
  rows(writer);
  writer.flush();
  output.commit();
  return writer.excerpt();
}

}  // namespace oncoloom::io
