#pragma once

// Each function turns `rows` rows of `in` into as many of `out`, on the default stream.

#ifndef ROW_LENGTH
#define ROW_LENGTH 256
#endif

inline constexpr int row_length = ROW_LENGTH;

void center(const float* in, float* out, int rows);
void cumulate(const float* in, float* out, int rows);
void rank(const float* in, float* out, int rows);
void sort(const float* in, float* out, int rows);

/// Fills each row with the amplitude of its third harmonic.
void harmonic(const float* in, float* out, int rows);
