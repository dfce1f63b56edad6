/* Builds ELF files in a naming fixture's folder, and asks binutils and LLVM about them. */
#ifndef TEST_SUPPORT_ELF_FIXTURE_H
#define TEST_SUPPORT_ELF_FIXTURE_H

#include "support/naming_fixture.h"

#define GCC "g++ -fPIC "
#define CLANG "clang++ -fPIC "
#define LLD "-fuse-ld=lld "

#define SAMPLE_BUILD_ID "00112233445566778899aabbccddeeff01234567"

/* Builds testdata/sample-source as the file "full". `compiler` is a command with its flags. */
void elf_build(struct naming *naming, const char *compiler, const char *link_flags);

/* Empties the table, then adds mapping 0 as a device would record "full", with a frame for each
 * byte of its functions. */
struct mapping *elf_map(struct naming *naming);

/* Symbolizes, searching a file or folder within the fixture's. */
void elf_search(struct naming *naming, const char *where);

/* Fails unless each frame has the lines that llvm-symbolizer finds in `file` at its rel_pc plus
 * `shift`. Returns the most lines that a frame has. */
uint32_t elf_compare_with_llvm(struct naming *naming, const char *file, uint64_t shift);

/* The most lines that a frame of the sample has: innermost, in middle, in a function. */
enum {
    ELF_LONGEST_CHAIN = 3
};

/* Searches `where`, and fails unless that gives all that "full" tells llvm-symbolizer, with no
 * warning. */
void elf_assert_reads_as_full(struct naming *naming, const char *where, uint64_t shift);

#endif
