// Code of the shapes that a symbolizer must tell apart. It needs no header and no library, so it
// builds for any target. Tests build it twice into one file, with PART set to 1 and to 2.
#define INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define EXPORT __attribute__((visibility("default")))

namespace shop
{
extern volatile int stock[64];

INLINE int innermost(int item)
{
    stock[item & 63] = item;
    return stock[(item >> 6) & 63];
}

template <int Rounds> struct Shelf {
    static INLINE int middle(int item)
    {
        for (int round = 0; round < Rounds * item; round++)
            item += innermost(item + round);
        return item;
    }
};

// Both parts have a copy. The linker keeps one, unless all code must be in one section.
#ifdef WITH_ONE_SECTION
#define SHARED static
#else
#define SHARED inline
#endif
SHARED NOINLINE int shared(int item)
{
    return Shelf<2>::middle(item) + 1;
}

EXPORT int restock(int item);

#if PART == 1
volatile int stock[64];

namespace
{
NOINLINE int hidden(int item)
{
    struct Local {
        static NOINLINE int twice(int item)
        {
            return innermost(item) + innermost(item + 1);
        }
    };
    auto count = [&](int extra) NOINLINE { return Shelf<3>::middle(item + extra); };
    return count(Local::twice(item)) + count(stock[1]);
}
} // namespace

int restock(int item)
{
    return hidden(Shelf<5>::middle(item)) + shared(item);
}
#else
#ifdef WITH_DISCARDED_CODE
#define TIMES_8(code) code code code code code code code code

// The linker drops it. Its debug data stays, at address 0, and reaches into live code.
int discarded(int item)
{
    TIMES_8(TIMES_8(TIMES_8(item += innermost(item);)))
    return item;
}
#endif

extern "C" EXPORT void _start()
{
    for (;;)
        stock[0] = restock(shared(stock[2])) + innermost(stock[3]);
}
#endif
} // namespace shop
