#pragma once

// Kernels and launches from files that are built with other flags.

/// Exists only as compute_75 PTX. Sets `*value` to twice itself plus `amount`, slowly.
void (*old_double_and_add())(int* value, int amount);

/// Exists only as sm_75 machine code.
void (*only_for_turing())();

/// Launches on the null stream from a file with per-thread default streams.
void launch_on_null_stream(int* value);
