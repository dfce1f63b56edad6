#include "timeline/thread_packets.h"

#include "packet_types.pb.h"

enum {
    KTHREADD_PID = 2,
    CHROME_RENDERER = 2,
    CHROME_EXTENSION_RENDERER = 40
};

/* Chrome gives only a type where a name could be private. These are the names that go with them. */
static const char *const chrome_processes[] = {
    [1] = "Browser",
    [CHROME_RENDERER] = "Renderer",
    [3] = "Utility",
    [4] = "Zygote",
    [5] = "SandboxHelper",
    [6] = "Gpu",
    [7] = "PpapiPlugin",
    [8] = "PpapiBroker",
    [9] = "Service: network.mojom.NetworkService",
    [10] = "Service: tracing.mojom.TracingService",
    [11] = "Service: storage.mojom.StorageService",
    [12] = "Service: audio.mojom.AudioService",
    [13] = "Service: data_decoder.mojom.DataDecoderService",
    [CHROME_EXTENSION_RENDERER] = "Extension Renderer",
};

static const char *const chrome_threads[] = {
    [1] = "CrProcessMain",
    [2] = "ChromeIOThread",
    [3] = "ThreadPoolBackgroundWorker&",
    [4] = "ThreadPoolForegroundWorker&",
    [5] = "ThreadPoolSingleThreadForegroundBlocking&",
    [6] = "ThreadPoolSingleThreadBackgroundBlocking&",
    [7] = "ThreadPoolService",
    [8] = "Compositor",
    [9] = "VizCompositorThread",
    [10] = "CompositorTileWorker&",
    [11] = "ServiceWorkerThread&",
    [12] = "NetworkService",
    [13] = "Chrome_ChildIOThread",
    [14] = "Chrome_IOThread",
    [15] = "CrBrowserMain",
    [16] = "CrRendererMain",
    [17] = "CrUtilityMain",
    [18] = "CrGpuMain",
    [20] = "Media",
    [21] = "AudioOutputDevice",
    [32] = "GpuWatchdog",
    [50] = "MemoryInfra",
    [51] = "StackSamplingProfiler",
};

static struct span name_of_type(const char *const *names, size_t count, int32_t type)
{
    return type >= 0 && (size_t)type < count && names[type] ? span_of_text(names[type])
                                                            : (struct span){0};
}

/* /proc adds the current job to a worker's name: "kworker/0:1-events". */
static struct span without_job(struct span name)
{
    if (!span_starts_with(name, "kworker/"))
        return name;
    size_t size = 0;
    while (size < name.size && name.data[size] != '-' && name.data[size] != '+')
        size++;
    return (struct span){name.data, size};
}

static bool add_process_entry(struct threads *threads, uint64_t ns, struct span bytes)
{
    struct cursor words = cursor_over(bytes);
    struct span command, second;
    timeline_ProcessEntry entry = {0};
    if (!cursor_find(&words, ProcessEntry_cmdline_tag, &command) ||
        !wire_decode(bytes, timeline_ProcessEntry_fields, &entry))
        return true;
    if (entry.ppid == KTHREADD_PID)
        command = without_job(command);
    /* Some programs rewrite their whole command line as one word. */
    struct span name = command;
    const uint8_t *space = memchr(command.data, ' ', command.size);
    if (space && !cursor_find(&words, ProcessEntry_cmdline_tag, &second))
        name.size = (size_t)(space - name.data);

    struct thread_fact parent = {.kind = FACT_PROCESS, .id = entry.ppid};
    struct thread_fact process = {FACT_PROCESS, entry.pid, .rank = PROCESS_NAME_FROM_SYSTEM};
    struct thread_fact thread = {FACT_THREAD, entry.pid, .rank = THREAD_NAME_FROM_PROC};
    return threads_add_fact(threads, ns, parent, (struct span){0}) &&
           threads_add_fact(threads, ns, process, name) &&
           (!entry.cmdline_is_comm || threads_add_fact(threads, ns, thread, command));
}

static bool add_thread_entry(struct threads *threads, uint64_t ns, struct span bytes)
{
    ThreadEntry entry = {0};
    if (!wire_decode(bytes, ThreadEntry_fields, &entry))
        return true;
    struct thread_fact fact = {FACT_THREAD, (int32_t)entry.tid, (int32_t)entry.tgid,
                               .rank = THREAD_NAME_FROM_PROC};
    return threads_add_fact(threads, ns, fact,
                            entry.tid == entry.tgid ? without_job(entry.name) : entry.name);
}

bool threads_add_process_tree(struct threads *threads, uint64_t ns, struct span tree)
{
    bool ok = true;
    struct span entry;
    for (struct cursor cursor = cursor_over(tree);
         ok && cursor_find(&cursor, ProcessTree_processes_tag, &entry);)
        ok = add_process_entry(threads, ns, entry);
    for (struct cursor cursor = cursor_over(tree);
         ok && cursor_find(&cursor, ProcessTree_threads_tag, &entry);)
        ok = add_thread_entry(threads, ns, entry);
    return ok;
}

static bool add_thread_track(struct threads *threads, uint64_t ns,
                             const timeline_TrackDescriptor *track)
{
    const timeline_ThreadDescriptor *thread = &track->thread;
    struct thread_fact fact = {FACT_THREAD, (int32_t)thread->tid, thread->pid,
                               .rank = THREAD_NAME_FROM_DESCRIPTOR};
    if (thread->thread_name.size > 0)
        return threads_add_fact(threads, ns, fact, thread->thread_name);
    fact.rank = THREAD_NAME_FROM_CHROME_TYPE;
    int32_t type =
        track->has_chrome_thread ? track->chrome_thread.thread_type : thread->chrome_thread_type;
    return threads_add_fact(threads, ns, fact,
                            name_of_type(chrome_threads, COUNT_OF(chrome_threads), type));
}

static bool add_process_track(struct threads *threads, uint64_t ns,
                              const timeline_TrackDescriptor *track)
{
    const timeline_ProcessDescriptor *process = &track->process;
    int32_t type = track->has_chrome_process ? track->chrome_process.process_type
                                             : process->chrome_process_type;
    struct thread_fact named = {FACT_PROCESS, process->pid, .rank = PROCESS_NAME_FROM_DESCRIPTOR};
    struct thread_fact typed = {FACT_PROCESS, process->pid, .rank = PROCESS_NAME_FROM_CHROME_TYPE};
    if (type == CHROME_RENDERER || type == CHROME_EXTENSION_RENDERER)
        typed.rank = PROCESS_NAME_OF_RENDERER;
    return (process->process_name.size == 0 ||
            threads_add_fact(threads, ns, named, process->process_name)) &&
           threads_add_fact(threads, ns, typed,
                            name_of_type(chrome_processes, COUNT_OF(chrome_processes), type));
}

bool threads_add_track(struct threads *threads, uint64_t ns, const timeline_TrackDescriptor *track)
{
    if (track->has_thread)
        return add_thread_track(threads, ns, track);
    return !track->has_process || add_process_track(threads, ns, track);
}
