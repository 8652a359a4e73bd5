#pragma once

// A private header, which is installed beside its module.

inline constexpr auto bytes_each = sizeof(int);
