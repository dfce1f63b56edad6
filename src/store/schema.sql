-- The working store: a private, temporary database that spills to disk past its cache.
-- rows.h describes each table, and tables.c ties its columns, in this order, to the structs.
-- A row's id is its rowid minus 1. This layout is internal; an exported database has its own.

PRAGMA page_size = 16384;
PRAGMA cache_size = -8192;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA secure_delete = OFF;
BEGIN;

CREATE TABLE mappings (path, build_id, start, end, start_offset, exact_offset, load_bias,
                       has_exact_offset, has_file_offsets, may_be_local);
CREATE TABLE frames (mapping, rel_pc, name, deobfuscated_name);
CREATE TABLE frame_symbols (frame, function, file, line);
CREATE TABLE callstacks (frames);

CREATE TABLE symbol_modules (path, build_id);
CREATE TABLE address_symbols (module, address, position, function, file, line);
CREATE TABLE deobfuscation_packets (message);

CREATE TABLE processes (pid, machine, name, package);
CREATE TABLE threads (process, tid, name);

CREATE TABLE heaps (process, kind, name, file_label, has_idle_size);
CREATE TABLE dumps (heap, number, "order", timestamp_ns, packet_time_ns, records, changed,
                    stands_alone, sampling_interval_bytes, allocated_count, allocated_bytes,
                    live_count, live_bytes);
CREATE TABLE dump_records (key, records);
CREATE INDEX dump_records_by_key ON dump_records (key);

CREATE TABLE java_classes (process, name, location, deobfuscated_name);
CREATE TABLE java_labels (java_class, root_type, is_native);
CREATE TABLE java_fields (process, owner, name, deobfuscated_owner, deobfuscated_name);
CREATE TABLE java_graphs (key, records);
CREATE INDEX java_graphs_by_key ON java_graphs (key);

CREATE TABLE perf_events (name, rate, is_cpu_time, unit, period, frequency, is_off_cpu,
                          weight_is_optional);
CREATE TABLE perf_samples (key, records);

CREATE TABLE warnings (process, kinds, is_damage, text);
CREATE TABLE statistics (process, name, value);
CREATE TABLE unwind_buckets (process, upper_limit_us, count);
CREATE TABLE contents (name, packets, bytes);
CREATE TABLE inputs (name);

CREATE TABLE deferred_packets (key, time_ns, clock, payload_field, payload, offset);
CREATE INDEX deferred_packets_in_order ON deferred_packets (key, time_ns);
CREATE TABLE scratch (key, records);
CREATE INDEX scratch_by_key ON scratch (key);
