// Replaces the allocation functions, which the library must then use too. Catches pointers by related types.
extern "C" {
int printf(const char *, ...);
char *strdup(const char *);
}
using size = __SIZE_TYPE__;

alignas(16) static char pool[256];
static size used;
static int freed;

extern "C" void *malloc(size bytes) { return pool + (used += 32) - 32; }
extern "C" void free(void *block) { freed += static_cast<char *>(block) - pool + 1; }
void *operator new(size bytes) { return malloc(bytes); }
void operator delete(void *block) noexcept { free(block); }

template <typename Caught, typename Thrown> static int catches(Thrown value) try {
  throw value;
} catch (Caught) {
  return 1;
} catch (...) {
  return 0;
}

int main() {
  free(strdup("copy"));
  delete new int;
  delete[] new int[2];
  printf("%d\n", freed);
  printf("%d%d%d%d\n", catches<const char *>(pool), catches<char *>("text"), catches<const void *>(&freed), catches<int *>(nullptr));
}
