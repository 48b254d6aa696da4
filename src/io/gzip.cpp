#include "io/gzip.hpp"

#include <fmt/format.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>
#include <vector>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::io {
namespace {

constexpr std::size_t input_bytes = std::size_t{1} << 20;
/// ISA-L needs a member's whole header at once, and its extra field may have 64 KB.
constexpr std::size_t header_bytes = input_bytes / 2;
/// BGZF ends with an empty block, so that a file cut between two others can be told from a whole one.
constexpr std::size_t bgzf_marker_bytes = 28;
/// ISA-L counts in 32 bits.
constexpr std::size_t most_at_once = std::size_t{1} << 30;

std::uint8_t* as_bytes(const void* text) { return static_cast<std::uint8_t*>(const_cast<void*>(text)); }

}  // namespace

std::uint32_t crc32_of(std::string_view bytes, std::uint32_t earlier) {
  return bytes.empty() ? earlier : crc32_gzip_refl(earlier, as_bytes(std::span(bytes).data()), bytes.size());
}

std::string gzip_member(std::string_view bytes) {
  constexpr std::size_t framing = 64;
  const auto work = std::make_unique_for_overwrite<char[]>(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique_for_overwrite<isal_zstream>();
  std::string member(bytes.size() + bytes.size() / 1024 + framing, '\0');  // enough to store them as they are
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->level = 2;
  stream->level_buf = as_bytes(work.get());
  stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  stream->next_in = as_bytes(std::span(bytes).data());
  stream->avail_in = static_cast<std::uint32_t>(bytes.size());
  stream->next_out = as_bytes(member.data());
  stream->avail_out = static_cast<std::uint32_t>(member.size());
  if (bytes.size() > most_at_once || isal_deflate_stateless(stream.get()) != COMP_OK) {
    throw std::runtime_error("ISA-L could not compress a block");
  }
  member.resize(stream->total_out);
  return member;
}

std::size_t bgzf_block_bytes(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.size() < bgzf_header_bytes || !bytes.starts_with("\x1f\x8b\x08\x04") ||
      bytes.substr(10, 6) != "\x06\0BC\x02\0"sv) {
    return 0;
  }
  std::uint16_t last_byte = 0;
  std::memcpy(&last_byte, &bytes[bgzf_header_bytes - sizeof last_byte], sizeof last_byte);
  return last_byte + 1U >= bgzf_marker_bytes ? last_byte + 1U : 0;
}

Gunzip::Gunzip(std::string name, Supply supply)
    : name_(std::move(name)),
      supply_(std::move(supply)),
      input_(std::make_unique_for_overwrite<char[]>(input_bytes)),
      state_(std::make_unique_for_overwrite<inflate_state>()) {
  isal_inflate_init(state_.get());
  state_->block_state = ISAL_BLOCK_FINISH;
}

Gunzip::~Gunzip() = default;

std::size_t Gunzip::waiting() const { return state_->avail_in; }

void Gunzip::top_up() {
  const std::size_t kept = waiting();
  if (kept >= header_bytes) return;
  if (kept > 0) std::memmove(input_.get(), state_->next_in, kept);
  state_->next_in = as_bytes(input_.get());
  state_->avail_in = static_cast<std::uint32_t>(kept + supply_({input_.get() + kept, input_bytes - kept}));
}

std::string_view Gunzip::unread() const {
  return {reinterpret_cast<const char*>(state_->next_in), waiting()};
}

std::size_t Gunzip::read_blocks(std::span<char> buffer) {
  top_up();
  std::vector<std::pair<std::string_view, std::span<char>>> blocks;
  std::size_t filled = 0;
  while (const std::size_t length = bgzf_block_bytes(unread())) {
    if (length > waiting()) break;
    std::uint32_t size = 0;
    std::memcpy(&size, &unread()[length - sizeof size], sizeof size);
    if (size == 0 || size > buffer.size() - filled) break;
    blocks.emplace_back(unread().substr(0, length), buffer.subspan(filled, size));
    filled += size;
    state_->next_in += length;
    state_->avail_in -= length;
    last_block_bytes_ = length;
  }
  parallel_blocks(blocks.size(), 2, [&](std::size_t first, std::size_t count) {
    const auto state = std::make_unique_for_overwrite<inflate_state>();
    for (const auto& [block, content] : std::span(blocks).subspan(first, count)) {
      isal_inflate_init(state.get());
      state->crc_flag = ISAL_GZIP_NO_HDR_VER;
      state->next_in = as_bytes(block.data() + bgzf_header_bytes);
      state->avail_in = static_cast<std::uint32_t>(block.size() - bgzf_header_bytes);
      state->next_out = as_bytes(content.data());
      state->avail_out = static_cast<std::uint32_t>(content.size());
      if (isal_inflate_stateless(state.get()) != ISAL_DECOMP_OK || state->avail_out != 0) reject("damaged");
    }
  });
  return filled;
}

bool Gunzip::start_member() {
  // Archivers may pad a file with zeros.
  for (top_up(); waiting() > 0 && *state_->next_in == 0; top_up()) {
    while (waiting() > 0 && *state_->next_in == 0) {
      ++state_->next_in;
      --state_->avail_in;
    }
  }
  if (waiting() == 0 && last_block_bytes_ > bgzf_marker_bytes) reject("truncated");
  if (waiting() == 0) return false;
  last_block_bytes_ = bgzf_block_bytes(unread());
  isal_inflate_reset(state_.get());
  state_->crc_flag = ISAL_GZIP_NO_HDR_VER;
  isal_gzip_header header{};
  const int status = isal_read_gzip_header(state_.get(), &header);
  if (status != ISAL_DECOMP_OK) reject(status == ISAL_END_INPUT ? "truncated" : "damaged");
  return true;
}

std::size_t Gunzip::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    if (state_->block_state == ISAL_BLOCK_FINISH) {
      const std::size_t count = read_blocks(buffer.subspan(filled));
      filled += count;
      if (count > 0) continue;
      if (!start_member()) break;
    }
    if (waiting() == 0) top_up();
    const bool starved = waiting() == 0;
    const std::size_t room = std::min(buffer.size() - filled, most_at_once);
    state_->next_out = as_bytes(buffer.data() + filled);
    state_->avail_out = static_cast<std::uint32_t>(room);
    if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) reject("damaged");
    if (starved && state_->avail_out == room && state_->block_state != ISAL_BLOCK_FINISH) reject("truncated");
    filled += room - state_->avail_out;
  }
  return filled;
}

void Gunzip::reject(std::string_view how) const {
  throw InputError(fmt::format("{}: the gzip data are {}", name_, how), "download or copy the file again");
}

}  // namespace oncoloom::io
