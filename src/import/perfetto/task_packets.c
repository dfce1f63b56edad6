#include "import/perfetto/task_packets.h"

#include "import/perfetto/importer.h"

/* Where and when a packet was written. */
struct packet_origin {
    struct importer *importer;
    uint32_t machine;
    int64_t time_ns;
};

static bool add_fact(const struct packet_origin *origin, uint64_t id, enum task_fact fact,
                     uint32_t value)
{
    return task_history_add_fact(&origin->importer->tasks,
                                 (struct task_key){origin->machine, (uint32_t)id}, fact, value,
                                 origin->time_ns, NULL);
}

static bool add_name(const struct packet_origin *origin, uint64_t id, enum task_fact fact,
                     struct span name)
{
    uint32_t string;
    return name.size == 0 || (recorder_string(origin->importer->recorder, name, &string) &&
                              add_fact(origin, id, fact, string));
}

static bool set_pid(const struct packet_origin *origin, uint64_t tid, uint64_t pid)
{
    return task_history_set_pid(&origin->importer->tasks,
                                (struct task_key){origin->machine, (uint32_t)tid}, (uint32_t)pid);
}

static bool add_uid(const struct packet_origin *origin, uint64_t pid, uint64_t uid)
{
    enum {
        UIDS_PER_ANDROID_USER = 100000
    };
    return add_fact(origin, pid, FACT_APP_ID, (uint32_t)(uid % UIDS_PER_ANDROID_USER));
}

static bool add_process_entry(const struct packet_origin *origin, struct span message)
{
    ProcessEntry entry = {0};
    struct cursor cursor = cursor_over(message);
    struct span command;
    if (!importer_decode(origin->importer, message, ProcessEntry_fields, &entry) ||
        !cursor_find(&cursor, ProcessEntry_cmdline_tag, &command))
        return true;
    /* A main thread's tid is its process's pid. */
    return set_pid(origin, entry.pid, entry.pid) &&
           add_name(origin, entry.pid, FACT_PROCESS_NAME, command) &&
           (!entry.has_uid || add_uid(origin, entry.pid, entry.uid));
}

static bool add_thread_entry(const struct packet_origin *origin, struct span message)
{
    ThreadEntry entry = {0};
    return !importer_decode(origin->importer, message, ThreadEntry_fields, &entry) ||
           (add_name(origin, entry.tid, FACT_THREAD_NAME, entry.name) &&
            (!entry.has_tgid || set_pid(origin, entry.tid, entry.tgid)));
}

bool task_packets_add_tree(struct importer *importer, const struct packet *packet, int64_t time_ns)
{
    struct packet_origin origin = {importer, packet->machine_id, time_ns};
    struct cursor cursor = cursor_over(packet->payload);
    bool ok = true;
    for (struct wire_field field; ok && cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(ProcessTree_processes_tag))
            ok = add_process_entry(&origin, field.bytes);
        else if (field.tag == BYTES_TAG(ProcessTree_threads_tag))
            ok = add_thread_entry(&origin, field.bytes);
    }
    return ok;
}

static bool add_process_descriptor(const struct packet_origin *origin, struct span message)
{
    ProcessDescriptor process = {0};
    if (!message.data ||
        !importer_decode(origin->importer, message, ProcessDescriptor_fields, &process))
        return true;
    struct cursor cursor = cursor_over(message);
    if (process.process_name.size == 0)
        cursor_find(&cursor, ProcessDescriptor_cmdline_tag, &process.process_name);
    return add_name(origin, process.pid, FACT_DESCRIBED_PROCESS_NAME, process.process_name);
}

static bool add_thread_descriptor(const struct packet_origin *origin, struct span message,
                                  struct sample_stream *stream)
{
    ThreadDescriptor thread = {0};
    if (!message.data ||
        !importer_decode(origin->importer, message, ThreadDescriptor_fields, &thread))
        return true;
    *stream = (struct sample_stream){(uint32_t)thread.pid, (uint32_t)thread.tid,
                                     thread.reference_timestamp_us};
    return add_name(origin, thread.tid, FACT_THREAD_NAME, thread.thread_name) &&
           (!thread.has_pid || set_pid(origin, thread.tid, thread.pid));
}

bool task_packets_add_descriptor(struct importer *importer, const struct packet *packet,
                                 int64_t time_ns, struct sample_stream *stream)
{
    struct packet_origin origin = {importer, packet->machine_id, time_ns};
    TrackDescriptor track = {0};
    if (packet->payload_field == TracePacket_thread_descriptor_tag)
        track.thread = packet->payload;
    else if (packet->payload_field == TracePacket_process_descriptor_tag)
        track.process = packet->payload;
    else if (!importer_decode(importer, packet->payload, TrackDescriptor_fields, &track))
        return true;
    return add_process_descriptor(&origin, track.process) &&
           add_thread_descriptor(&origin, track.thread, stream);
}

bool task_packets_add_packages(struct importer *importer, struct span list)
{
    struct cursor cursor = cursor_over(list);
    for (struct span message; cursor_find(&cursor, PackagesList_packages_tag, &message);) {
        PackageEntry entry = {0};
        if (importer_decode(importer, message, PackageEntry_fields, &entry) &&
            !processes_add_package(importer, entry.uid, entry.name))
            return false;
    }
    return true;
}

bool task_packets_add_art_process(struct importer *importer, const struct packet *packet,
                                  int64_t time_ns)
{
    struct packet_origin origin = {importer, packet->machine_id, time_ns};
    ArtProcessMetadata art = {0};
    return !importer_decode(importer, packet->payload, ArtProcessMetadata_fields, &art) ||
           !art.has_pid ||
           (add_name(&origin, art.pid, FACT_DESCRIBED_PROCESS_NAME, art.process_name) &&
            add_name(&origin, art.pid, FACT_PACKAGE, art.package_name) &&
            (!art.has_uid || add_uid(&origin, art.pid, art.uid)));
}
