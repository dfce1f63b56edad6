/* A map that ProGuard wrote, applied to a stack that the obfuscated program printed. */
#include "support/naming_fixture.h"

/* Adds a frame for each line of the form "class.method :line". */
static void add_frames(struct naming *naming, char *stack)
{
    uint32_t mapping = naming_add_mapping(naming, "/data/app/com.shop-1/base.apk", "");
    for (char *name = strtok(stack, " "); name; name = strtok(NULL, " "))
        naming_add_frame(naming, mapping, 0, name, (uint32_t)atoi(strtok(NULL, ":\n")));
}

static void the_original_stack_comes_back(void **state)
{
    struct naming *naming = *state;
    const char *original =
        naming_run(naming, "javac --release 8 -d classes \"$testdata\"/sample-source/Shop.java && "
                           "java -cp classes com.shop.Shop | sed '$!s/$/ < /' | tr -d '\\n'");
    naming_write(naming, "rules",
                 "-injars classes\n-outjars shop.jar\n-printmapping mapping.txt\n"
                 "-dontwarn\n-dontnote\n-dontpreverify\n-optimizations method/inlining/*\n"
                 "-keepattributes SourceFile,LineNumberTable\n"
                 "-keep class com.shop.Shop { public static void main(java.lang.String[]); }\n");
    add_frames(naming, naming_run(naming, "proguard @rules >log && "
                                          "java -noverify -cp shop.jar com.shop.Shop 2>log"));
    assert_in_range(naming->table.frames.count, 2, 4); /* of five: some were inlined */
    assert_null(strstr(naming_shown(naming, 0), "Ledger"));

    struct t2p_proguard_map map = {"com.shop", naming_path(naming, "mapping.txt")};
    struct t2p_options options = {.proguard_maps = &map, .proguard_map_count = 1};
    assert_true(
        deobfuscate_frames(&naming->table, NULL, 0, &options, &naming->warnings, &naming->error));
    const char *restored = naming_shown(naming, 0);
    for (uint32_t i = 1; i < naming->table.frames.count; i++)
        restored = arena_printf(&naming->text, "%s < %s", restored, naming_shown(naming, i));
    assert_string_equal(restored, original);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        NAMING_TEST(the_original_stack_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
