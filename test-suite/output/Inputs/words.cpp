// Counts words with streams, containers, exceptions and a thread-local variable.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <vector>

thread_local int calls;

struct Score {
    virtual ~Score() = default;
    virtual double of(int count) const { return count; }
};

struct Root : Score {
    double of(int count) const override {
        ++calls;
        if (count > 2) throw std::range_error("too common");
        return std::sqrt(count * 8.0);
    }
};

static const char *kind(char first) {
    switch (first) {
        case 'a': return calls ? "article" : "early";
        case 'b': return calls > 1 ? "verb" : "auxiliary";
        case 'c': return calls > 2 ? "noun" : "animal";
        case 'd': return calls > 3 ? "adverb" : "pet";
        default: return "other";
    }
}

int main() {
    std::istringstream text("a cat and a dog and a bird");
    std::map<std::string, int> counts;
    for (std::string word; text >> word;) ++counts[word];
    std::vector<std::pair<std::string, int>> sorted(counts.begin(), counts.end());
    std::stable_sort(sorted.begin(), sorted.end(), [](auto &a, auto &b) { return a.second > b.second; });
    std::unique_ptr<Score> score = std::make_unique<Root>();
    for (auto &[word, count] : sorted) {
        try {
            double value = score->of(count);
            std::cout << word << ' ' << value << ' ' << kind(word[0]) << '\n';
        } catch (const std::exception &error) {
            std::cout << word << ": " << error.what() << '\n';
        }
    }
}
