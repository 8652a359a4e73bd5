// Keeps `<<<>>>` working in importers. Clang takes the function behind it from the last interface it
// has read, and an interface drops the declarations that it does not mention, unless it has them
// from an import. So <echelon/module.hpp> imports this one.
export module echelon.detail;

extern "C++" {
struct dim3;
}

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block,
                                                decltype(sizeof 0) shared_bytes = 0,
                                                void* stream = nullptr);
