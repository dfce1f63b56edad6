#include "symbols/package.h"

#include "base/text.h"
#include "symbols/text_file.h"

#define APP_IN(folder, name) folder "/" name "/" name ".apk"
#define INSTALLED "/data/app/"
#define EXTRACTED "dex extracted in memory from " INSTALLED

struct known_app {
    const char *path;
    const char *package;
};

/* The path of a preinstalled app does not hold its package's name. These are the apps that
 * Perfetto knows. */
static const struct known_app by_prefix[] = {
    {APP_IN("/system_ext/priv-app", "SystemUIGoogle"), "com.android.systemui"},
    {APP_IN("/system_ext/priv-app", "NexusLauncherRelease"),
     "com.google.android.apps.nexuslauncher"},
    {APP_IN("/product/priv-app", "Phonesky"), "com.android.vending"},
    {APP_IN("/product/priv-app", "WellbeingPrebuilt"), "com.google.android.apps.wellbeing"},
    {APP_IN("/product/priv-app", "Velvet"), "com.google.android.googlequicksearchbox"},
    {APP_IN("/product/app", "Maps"), "com.google.android.apps.maps"},
    {APP_IN("/product/app", "Photos"), "com.google.android.apps.photos"},
    {APP_IN("/product/app", "PrebuiltGmail"), "com.google.android.gm"},
    {APP_IN("/product/app", "LatinIMEGooglePrebuilt"), "com.google.android.inputmethod.latin"},
    {APP_IN("/product/app", "PrebuiltBugle"), "com.google.android.apps.messaging"},
};

static const struct known_app by_part[] = {
    {"DevicePersonalizationPrebuilt", "com.google.android.as"},
    {"MatchMaker", "com.google.android.as"},
    {"DeviceIntelligenceNetworkPrebuilt", "com.google.android.as.oss"},
    {"SettingsIntelligenceGooglePrebuilt", "com.google.android.settings.intelligence"},
    {"PrebuiltGmsCore", "com.google.android.gms"},
    {"com.google.android.gms", "com.google.android.gms"},
};

/* `rest` is "[~~RANDOM/]PACKAGE-RANDOM/...". */
static struct span installed_package(struct span rest)
{
    struct span folder = {0}, package = {0};
    if (span_starts_with(rest, "~"))
        take_until(&rest, '/', &folder);
    if (take_until(&rest, '/', &folder))
        take_until(&folder, '-', &package);
    return package;
}

struct span package_of_path(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(by_prefix); i++)
        if (text_starts_with(path, by_prefix[i].path))
            return span_of_text(by_prefix[i].package);
    for (size_t i = 0; i < COUNT_OF(by_part); i++)
        if (strstr(path, by_part[i].path))
            return span_of_text(by_part[i].package);
    if (text_starts_with(path, INSTALLED))
        return installed_package(span_of_text(path + strlen(INSTALLED)));
    const char *extracted = strstr(path, EXTRACTED);
    return extracted ? installed_package(span_of_text(extracted + strlen(EXTRACTED)))
                     : (struct span){0};
}
