// What users call the values of the enums in Parameters.h, in their order.
#pragma once

#include <array>
#include <string_view>

namespace lutsmith::model {

inline constexpr std::array<std::string_view, 3> switchingNames = {
    "expanded", "seeded", "in_ring"};
inline constexpr std::array<std::string_view, 5> rotatingNames = {
    "singly", "in_pairs", "in_triples", "in_quadruples", "by_automorphisms"};

} // namespace lutsmith::model
