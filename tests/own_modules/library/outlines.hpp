#pragma once

// A private header, which is installed beside its module.

inline constexpr unsigned bytes_each = sizeof(int);
