/* Builds ELF files in a naming fixture's folder, and asks binutils and LLVM about them. */
#ifndef TEST_SUPPORT_ELF_FIXTURE_H
#define TEST_SUPPORT_ELF_FIXTURE_H

#include "support/naming_fixture.h"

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

#endif
