// Reading lists and numbers out of what people type.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <vector>

namespace fleetfft::io {

// The items between any of the `separators`, without the spaces around them. There is always at least one.
inline std::vector<std::string> split_and_trim(const std::string& text, const char* separators) {
  std::vector<std::string> items;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, begin), text.size());
    std::string item = text.substr(begin, end - begin);
    item.erase(item.find_last_not_of(' ') + 1);
    items.push_back(item.erase(0, item.find_first_not_of(' ')));
    begin = end + 1;
  }
  return items;
}

// None unless all of `text` is one number that fits.
template <class Number>
std::optional<Number> parse_number(const std::string& text) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

}  // namespace fleetfft::io
