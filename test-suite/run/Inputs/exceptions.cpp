// Throws values, pointers and classes with several and with virtual bases.
extern "C" int printf(const char *, ...);

struct Noisy {
  int id;
  ~Noisy() { printf("destroyed %d\n", id); }
};
struct First { int first = 1; };
struct Shared { int shared = 2; virtual ~Shared() { printf("shared gone\n"); } };
struct Second : virtual Shared { int second = 3; };
struct Both : First, Second {};

static Noisy global{0};

[[gnu::noinline]] static void fail(int kind) {
  Noisy local{kind};
  static Both kept;
  switch (kind) {
    case 1: throw 7;
    case 2: throw Both();
    case 3: throw "text";
    case 4: throw &kept;
    default: throw 1.5;
  }
}

static void pass_on(int kind) try {
  fail(kind);
} catch (First &part) {
  printf("first %d\n", part.first);
  throw;
}

int main(int count, char **) {
  if (count > 1) fail(1);
  for (int kind = 1; kind <= 5; kind++) try {
      int *row = new int[kind]();
      delete[] row;
      pass_on(kind);
    } catch (int number) {
      printf("int %d\n", number);
    } catch (Shared &part) {
      printf("shared %d\n", part.shared);
    } catch (const char *text) {
      printf("%s\n", text);
    } catch (Second *part) {
      printf("second %d\n", part->second);
    } catch (...) {
      printf("other\n");
    }
}
