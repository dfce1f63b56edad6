/* The site rule, and the rankings, trees and differences that stand on it. */
#include <stdio.h>

#include "analysis/difference.h"
#include "analysis/known_code.h"
#include "analysis/short_names.h"
#include "analysis/tree.h"
#include "support/analysis_fixture.h"

#define HOOKS ";malloc@/lib/libc.so;heapprofd_malloc;@/lib/heapprofd_client.so"
#define APK "@/data/app/~~a==/com.shop.app-b==/base.apk"
#define FRAMEWORK "@/system/framework/arm64/boot-framework.oat"
#define ART "@/apex/com.android.art/lib64/libart.so"

static void start_again(struct analysis *analysis)
{
    analysis_end(analysis);
    made_tear_down(NULL);
    made_set_up(NULL);
}

static void assert_site(const char *frames, const char *skip, const char *expected)
{
    add_dump(1, 7, "libc.malloc", heap_sample(add_stack(frames), 100, 0));
    struct analysis analysis;
    analysis_begin(&analysis, skip);
    uint32_t site;
    assert_true(sites_of_callstack(&analysis.sites, 0, &site));
    assert_string_equal(analysis_site_text(&analysis, site), expected);
    start_again(&analysis);
}

static void a_site_is_the_first_frame_of_the_program(void **state)
{
    assert_site("main;load" HOOKS, NULL, "load");
    assert_site("main;load;_ZNSt6vectorIiSaIiEE9push_backERKi;_Znwm" HOOKS, NULL, "load");
    assert_site("main;load;strdup@/lib/libc.so.6" HOOKS, NULL, "load");
    assert_site("main;load;@/lib/libpng.so;@/lib/libz.so;@/lib/libc.so" HOOKS, NULL,
                "load via libz.so");
    assert_site("main;load;read@/lib/libc.so;vfs_read@/kernel", NULL, "load via kernel");
    assert_site("main;load;grab" HOOKS, "^gr.b$", "load");
}

static void all_that_an_allocator_calls_is_the_allocator(void **state)
{
    assert_site("main;load;_Znwm;note_block;grow_page_table" HOOKS, NULL, "load");
    assert_site("main;load;xmalloc;@/lib/libtrack.so" HOOKS, NULL, "load");
    assert_site("main;load;malloc;refill;do_page_fault@/kernel", NULL, "load via kernel");
    assert_site("allocate;load" HOOKS, NULL, "load");
    assert_site("main;allocate;a;b;c;d;e;f;g;h;i;j;k;load" HOOKS, NULL, "load");
    assert_site("@/bin/app;asan_thread_start@/lib/libclang_rt.asan.so;load" HOOKS, NULL, "load");
    assert_site("com.shop.Main.run" APK ";artAllocObjectFromCode" ART
                ";com.shop.Cart.<clinit>" APK HOOKS,
                NULL, "com.shop.Cart.<clinit>");
}

static void a_java_frame_needs_no_library(void **state)
{
    assert_site("com.shop.Cart.show@;android.view.View.draw@;decode" HOOKS, NULL,
                "decode from com.shop.Cart.show");
    assert_site("com.shop.Cart.add@;java.util.ArrayList.grow@" HOOKS, NULL, "com.shop.Cart.add");
    assert_site("parse.cold.1@;main.serve@;decode" HOOKS, NULL, "decode");
}

/* The names are in the forms that each language's compiler gives them. */
static void no_language_has_its_site_in_its_own_library(void **state)
{
    static const struct {
        const char *site, *callees;
    } cases[] = {
        {"app::ring", "__rustc::__rdl_alloc;posix_memalign"},
        {"app::fill", "<u8 as alloc::vec::spec_from_elem::SpecFromElem>::from_elem"},
        {"app::copy", "<[u8]>::to_vec;<u8 as <[_]>::to_vec_in::ConvertVec>::to_vec::<app::A>"},
        {"app::name", "<&mut str as <alloc::ffi::c_str::CString>::new::SpecNewImpl>::new"},
        {"app::pair", "<(app::A, i32) as core::clone::Clone>::clone;<str>::to_uppercase"},
        {"app::list", "<alloc::vec::Vec<app::A> as core::clone::Clone>::clone"},
        {"app::keep", "<app::Counting as core::alloc::global::GlobalAlloc>::alloc;app::count"},
        {"<alloc::vec::Vec<u8> as app::Pack>::pack", "alloc::raw_vec::finish_grow"},
        {"<str as app::Pack>::pack", "<T as alloc::string::ToString>::to_string"},
        {"<app::Cache>::insert", "<hashbrown::raw::RawTable<app::A>>::reserve_rehash"},
        {"$s4Shop4CartC3addyyF", "$sSa6appendyyxnF;$ss12_ArrayBufferV20_consumeAndCreateNewAByxGyF;"
                                 "swift_allocObject;swift_slowAlloc"},
        {"$sSS4ShopE6paddedSSyF",
         "$sSS10FoundationE4data5usingAA4DataVSgyF;$ss11_StringGutsV4growyySiF"},
        {"Cart.add", "List.add;List._grow;stub CallToRuntime;DRT_AllocateArray;dart::Array::New()"},
        {"Cart.pack", "StringUtf8Pointer|toNativeUtf8;MallocAllocator.allocate;posixMalloc"},
        {"kfun:com.shop.Cart#add(){}",
         "kfun:kotlin.collections.ArrayList#add(1:0){};"
         "AllocArrayInstance;kotlin::alloc::SafeAlloc(unsigned long)"},
        {"Cart_Add_m01AB23CD", "List_1_AddWithResize_m79A9BF77_gshared;SZArrayNew(Il2CppClass*);"
                               "il2cpp::vm::Array::NewSpecific(Il2CppClass*);GC_generic_malloc"},
        {"Dart_Throw_m01AB23CD", "Marshal_AllocHGlobal_m0187620A;il2cpp::os::Memory::Grow()"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char frames[512];
        snprintf(frames, sizeof frames, "main;%s;%s" HOOKS, cases[i].site, cases[i].callees);
        assert_site(frames, NULL, cases[i].site);
    }
    assert_site("Cart.add" APK ";List.add" APK ";stub AllocateArray" APK HOOKS, NULL, "Cart.add");
    assert_int_equal(known_native_function("_Uri.host", "dart:core/uri.dart"), ROLE_RUNTIME);
    assert_int_equal(known_native_function("List.add", "/src/shop/list.dart"), ROLE_PROGRAM);
    assert_int_equal(known_native_function("Uri_Parse_m01AB23CD", "/b/System__2.cpp"),
                     ROLE_RUNTIME);
}

static void a_stack_with_no_such_frame_gets_its_best(void **state)
{
    assert_site("_start;__libc_start_main@/lib/libc.so.6;@/bin/app" HOOKS, NULL, "[app]+0x100");
    assert_site("ERROR INVALID_MAP@/ERROR;strdup@/lib/libc.so" HOOKS, NULL, "strdup");
    assert_site("kthread@/kernel;kswapd@/kernel", NULL, "kswapd");
    assert_site("main;grab" HOOKS, ".", "grab");
}

static void on_android_the_apps_nearest_java_frame_is_named(void **state)
{
    assert_site("com.shop.Main.run" APK ";com.shop.Cart.show" APK ";androidx.Glue.draw" APK
                ";android.graphics.Bitmap.create" FRAMEWORK ";art_jni_trampoline" FRAMEWORK
                ";Bitmap_creator@/system/lib64/libhwui.so" HOOKS,
                NULL, "Bitmap_creator from com.shop.Cart.show");
    assert_site("com.shop.Cart.add" APK ";java.util.ArrayList.grow" FRAMEWORK
                ";_ZN3art6mirror5Array6CreateEv" ART ";_ZN3art11HeapSampler12ReportSampleEv" ART,
                NULL, "com.shop.Cart.add");
    assert_site("com.shop.Cart.allocate@/memfd:/jit-cache (deleted);_Z6decodev" APK HOOKS, NULL,
                "decode() from com.shop.Cart.allocate");
    assert_site("com.shop.Cart.show" APK
                ";maker.Skin.draw@/system_ext/framework/skin.jar;paint" HOOKS,
                NULL, "paint from com.shop.Cart.show");
    assert_site("android.os.Looper.loop" FRAMEWORK ";poll_once" HOOKS, NULL, "poll_once");
}

static void art_answers_only_for_what_no_program_asked_of_it(void **state)
{
    assert_site("com.shop.Cart.name" APK ";java.lang.String.substring" FRAMEWORK
                ";art_jni_trampoline" FRAMEWORK ";_ZN3art20String_fastSubstringEv" ART,
                NULL, "com.shop.Cart.name");
    assert_site("worker;_ZN3art3JNI12NewStringUTFEv" ART HOOKS, NULL, "worker");
    assert_site("__start_thread@/lib/libc.so;_ZN3art3Jit7CompileEv" ART
                ";_ZNSt6vectorIiSaIiEE9push_backERKi" ART HOOKS,
                NULL, "art::Jit::Compile()");
    assert_site("art_quick_invoke_stub" ART ";java.lang.Daemons.run" FRAMEWORK HOOKS, NULL,
                "java.lang.Daemons.run");
}

static void a_library_in_an_apk_is_known_by_its_own_name(void **state)
{
    assert_site("main;load;" APK "!libc++_shared.so;" APK "!libgame.so;" APK
                "!libc++_shared.so" HOOKS,
                NULL, "load via base.apk!libgame.so");
    assert_site("main;load;@/[anon:dalvik-classes.dex extracted in memory from "
                "/data/app/com.shop-1/base.apk]" HOOKS,
                NULL, "load via com.shop/base.apk");
}

/* As R8 names a method with others inlined into it, where the frame has no line. */
static void a_list_of_methods_is_the_apps_if_one_is(void **state)
{
    assert_site("org.shop.Main.run" APK ";kotlin.Lazy.get | org.shop.Cart.add" APK HOOKS, NULL,
                "kotlin.Lazy.get | org.shop.Cart.add");
    assert_site("com.shop.Main.run" APK ";androidx.Map.put | com.shop.Cart.add" APK ";decode" HOOKS,
                NULL, "decode from androidx.Map.put | com.shop.Cart.add");
    assert_site("com.shop.Main.run" APK ";androidx.Map.put | kotlin.Lazy.get" APK ";decode" HOOKS,
                NULL, "decode from com.shop.Main.run");
}

static void long_names_keep_what_tells_them_apart(void **state)
{
#define LONG "a_name_that_is_long_enough_to_be_shortened_in_a_table"
    static const char *const cases[][2] = {
        {"f(std::vector<int, std::allocator<int> >)", "f(std::vector<int, std::allocator<int> >)"},
        {"T<" LONG ">::operator<(int) [clone .llvm.12345678]", "T<...>::operator<(int) [...]"},
        {"<app::Store<" LONG "> as app::Backend>::put", "<app::Store<...> as app::Backend>::put"},
        {"app::<impl app::Store<" LONG ">>::put", "app::<impl app::Store<...>>::put"},
        {"app::run::<fn() -> " LONG ">", "app::run::<...>"},
        {"java.lang.Class<com." LONG ">", "java.lang.Class<com." LONG ">"},
        {"androidx." LONG " | com.A.a | com.A.b | com.A.c | kotlin.B.a",
         "com.A.a | com.A.b | (3 more)"},
        {"androidx.A.a | androidx.A.b | kotlin." LONG, "androidx.A.a | androidx.A.b | (1 more)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer text = {0};
        short_function_append(&text, cases[i][0]);
        assert_string_equal(buffer_text(&text), cases[i][1]);
        buffer_free(&text);
    }
}

static void names_are_told_by_their_own_part(void **state)
{
    static const struct {
        enum role role;
        const char *name;
    } cases[] = {
        {ROLE_PROGRAM, "std::vector<int, std::allocator<int> > app::load<int>(std::string)"},
        {ROLE_PROGRAM, "(anonymous namespace)::parse(std::string const&)"},
        {ROLE_PROGRAM, "app::Pool<char, 8ul>::Grow()"},
        {ROLE_PROGRAM, "app::Bitmap<int>::allocateHeapBitmap()"},
        {ROLE_PROGRAM, "app::StringTable::add(char const*)"},
        {ROLE_PROGRAM, "app::run(int) const::{lambda()#1}::operator()() const"},
        {ROLE_PROGRAM, "app::Log::operator<<(std::string const&)"},
        {ROLE_PROGRAM, "core::Engine::start()"},
        {ROLE_PROGRAM, "<app::Node as core::clone::Clone>::clone"},
        {ROLE_PROGRAM, "malloc_in_a_loop"},
        {ROLE_PROGRAM, "perfetto::profiling::Unwinder::ProcessQueue()"},
        {ROLE_RUNTIME, "void std::vector<app::Node>::_M_realloc_insert<app::Node>(app::Node&&)"},
        {ROLE_RUNTIME, "decltype ((f)()) std::__1::__invoke[abi:v15]<app::Job&>(app::Job&)"},
        {ROLE_RUNTIME, "bool std::operator< <int>(int, int)"},
        {ROLE_RUNTIME, "llvm::SmallVectorBase<unsigned int>::grow_pod(void*)"},
        {ROLE_RUNTIME, "SkTArray<int, false>::push_back_raw(int)"},
        {ROLE_RUNTIME, "<alloc::vec::Vec<T> as core::clone::Clone>::clone"},
        {ROLE_RUNTIME, "alloc::raw_vec::finish_grow"},
        {ROLE_ALLOCATOR, "operator new[](unsigned long, std::nothrow_t const&)"},
        {ROLE_ALLOCATOR, "app::Node::operator new(unsigned long)"},
        {ROLE_ALLOCATOR, "MemoryManager::Allocate(unsigned int)"},
        {ROLE_ALLOCATOR, "malloc_internal(unsigned int)"},
        {ROLE_ALLOCATOR, "PyMem_RawRealloc"},
        {ROLE_ALLOCATOR, "g_malloc0"},
        {ROLE_ALLOCATOR, "posix_memalign"},
        {ROLE_PROFILER, "perfetto::profiling::wrap_malloc(unsigned int, void* (*)(unsigned long))"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        enum role role = known_native_function(cases[i].name, "");
        if (role != cases[i].role)
            fail_msg("%s has the role %d", cases[i].name, role);
    }
}

static void any_text_is_a_safe_name(void **state)
{
    static const char *const parts[] = {"<",  ">",     "(",        ")",    "[",        "}",
                                        "::", " ",     "operator", " as ", " const::", "decltype",
                                        "->", "Alloc", "std",      "$s",   "S",        "12",
                                        "_m", "mut ",  "\xc3\xa9"};
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        struct buffer name = {0};
        for (uint64_t left = random_below(&seed, round % 10 ? 8 : 400); left > 0; left--)
            buffer_append_text(&name, parts[random_below(&seed, COUNT_OF(parts))]);
        char *exact = strdup(buffer_text(&name));
        assert_in_range(known_native_function(exact, ""), ROLE_PROGRAM, ROLE_RUNTIME);
        free(exact);
        buffer_free(&name);
    }
}

static void rank_last_profile(struct ranking *ranking, struct analysis *analysis,
                              enum grouping grouping)
{
    struct profile profile = analysis_last_profile(analysis);
    ranking_init(ranking, &analysis->sites, grouping);
    assert_true(ranking_add(ranking, &profile, 0) && ranking_finish(ranking));
    profile_free(&profile);
}

static void a_recursive_function_counts_once_with_its_callees(void **state)
{
    add_dump(1, 7, "libc.malloc",
             FIELDS(heap_sample(add_stack("main;walk;walk;walk" HOOKS), 100, 0),
                    heap_sample(add_stack("main;walk;leaf" HOOKS), 50, 20)));
    struct analysis analysis;
    analysis_begin(&analysis, NULL);
    struct ranking ranking;
    rank_last_profile(&ranking, &analysis, BY_FUNCTION);
    assert_int_equal(ranking.rows.count, 3);
    assert_string_equal(analysis_site_text(&analysis, ranking.rows.items[0].key), "walk");
    assert_int_equal(ranking.rows.items[0].values[VALUE_LIVE_BYTES], 100);
    assert_int_equal(ranking.rows.items[0].cumulative, 130);
    ranking_free(&ranking);
    analysis_end(&analysis);
}

static void no_two_rows_read_the_same(void **state)
{
    add_dump(1, 7, "libc.malloc",
             FIELDS(heap_sample(add_stack("wake@/system/libfmq.so" HOOKS), 100, 0),
                    heap_sample(add_stack("wake@/vendor/libfmq.so" HOOKS), 50, 0)));
    struct analysis analysis;
    analysis_begin(&analysis, NULL);
    for (enum grouping grouping = BY_SITE; grouping <= BY_LIBRARY; grouping++) {
        struct ranking ranking;
        rank_last_profile(&ranking, &analysis, grouping);
        assert_int_equal(ranking.rows.count, 1);
        assert_int_equal(ranking.rows.items[0].values[VALUE_LIVE_BYTES], 150);
        ranking_free(&ranking);
    }
    analysis_end(&analysis);
}

static void assert_tree(struct analysis *analysis, size_t most_rows, const char *expected)
{
    struct profile profile = analysis_last_profile(analysis);
    struct tree tree;
    tree_init(&tree, (struct tree_shape){0});
    assert_true(tree_add(&tree, AFTER, &analysis->sites, &profile) &&
                tree_finish(&tree, VALUE_LIVE_BYTES, NULL, most_rows));
    struct buffer text = {0};
    for (const struct tree_row *row = tree.rows.items; row < tree.rows.items + tree.rows.count;
         row++)
        buffer_printf(&text, "%u+%u %s %d|", row->depth, row->frames_left_out, row->names.function,
                      (int)row->values[AFTER][VALUE_LIVE_BYTES]);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    tree_free(&tree);
    profile_free(&profile);
}

static void a_tree_gives_up_chains_and_then_light_branches(void **state)
{
    add_dump(1, 7, "libc.malloc",
             FIELDS(heap_sample(add_stack("main;a;b;c;light" HOOKS), 95, 0),
                    heap_sample(add_stack("main;a;b;c;c;heavy" HOOKS), 600, 0),
                    heap_sample(add_stack("main;a;b;c;middle" HOOKS), 300, 0),
                    heap_sample(add_stack("main;dust" HOOKS), 5, 0)));
    struct analysis analysis;
    analysis_begin(&analysis, NULL);
    assert_tree(
        &analysis, SIZE_MAX,
        "0+0 main 1000|1+0 a 995|2+0 b 995|3+0 c 995|4+0 heavy 600|4+0 middle 300|4+0 light 95|");
    assert_tree(&analysis, 4, "0+0 main 1000|1+2 c 995|2+0 heavy 600|2+0 middle 300|");
    assert_tree(&analysis, 1, "0+0 main 1000|");
    analysis_end(&analysis);
}

static void two_builds_are_matched_by_names(void **state)
{
    struct analysis analyses[SIDE_COUNT];
    struct ranking rankings[SIDE_COUNT];
    add_dump(1, 7, "libc.malloc",
             FIELDS(heap_sample(add_stack("same.llvm.111@/old"), 900, 0),
                    heap_sample(add_stack("freed@/old"), 500, 0),
                    heap_sample(add_stack("gone@/old"), 70, 0)));
    analysis_begin(&analyses[BEFORE], NULL);
    made_tear_down(NULL);
    made_set_up(NULL);
    add_dump(1, 8, "libc.malloc",
             FIELDS(heap_sample(add_stack("freed@/new"), 500, 500),
                    heap_sample(add_stack("same.llvm.222@/new"), 900, 0)));
    analysis_begin(&analyses[AFTER], NULL);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        rank_last_profile(&rankings[side], &analyses[side], BY_SITE);

    change_array changes = {0};
    assert_true(difference_find(rankings, NULL, &changes));
    assert_int_equal(changes.count, 2);
    assert_string_equal(changes.items[0].names.function, "freed");
    assert_int_equal(changes.items[0].values[AFTER][VALUE_ALLOCATED_BYTES], 500);
    assert_string_equal(changes.items[1].names.function, "gone");
    assert_int_equal(changes.items[1].values[AFTER][VALUE_ALLOCATED_BYTES], 0);
    free(changes.items);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        ranking_free(&rankings[side]);
        analysis_end(&analyses[side]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(a_site_is_the_first_frame_of_the_program),
        MADE_TEST(all_that_an_allocator_calls_is_the_allocator),
        MADE_TEST(a_java_frame_needs_no_library),
        MADE_TEST(no_language_has_its_site_in_its_own_library),
        MADE_TEST(a_stack_with_no_such_frame_gets_its_best),
        MADE_TEST(on_android_the_apps_nearest_java_frame_is_named),
        MADE_TEST(art_answers_only_for_what_no_program_asked_of_it),
        MADE_TEST(a_library_in_an_apk_is_known_by_its_own_name),
        MADE_TEST(a_list_of_methods_is_the_apps_if_one_is),
        cmocka_unit_test(long_names_keep_what_tells_them_apart),
        cmocka_unit_test(names_are_told_by_their_own_part),
        cmocka_unit_test(any_text_is_a_safe_name),
        MADE_TEST(a_recursive_function_counts_once_with_its_callees),
        MADE_TEST(no_two_rows_read_the_same),
        MADE_TEST(a_tree_gives_up_chains_and_then_light_branches),
        MADE_TEST(two_builds_are_matched_by_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
