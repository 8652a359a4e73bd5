// A primary interface that only gathers its partitions.
export module geometry;

export import echelon;
export import :kernels;
export import :square;
