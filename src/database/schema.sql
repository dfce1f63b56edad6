-- An exported database, version 2, as trace_to_text(5) describes it. It is promised for good: a
-- release may add tables, views and columns that a reader can do without, and nothing else.
-- No STRICT or generated columns, so that old sqlite3 shells open it.

CREATE TABLE processes (
    id INTEGER PRIMARY KEY,
    pid INTEGER NOT NULL,
    machine INTEGER NOT NULL,
    name TEXT NOT NULL,
    package TEXT NOT NULL
);
CREATE TABLE threads (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL REFERENCES processes,
    tid INTEGER NOT NULL,
    name TEXT NOT NULL
);

CREATE TABLE mappings (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    build_id TEXT NOT NULL,
    start_address INTEGER NOT NULL,
    end_address INTEGER NOT NULL,
    start_offset INTEGER NOT NULL,
    exact_offset INTEGER,
    load_bias INTEGER NOT NULL,
    has_file_offsets INTEGER NOT NULL,
    may_be_local INTEGER NOT NULL
);
CREATE TABLE frames (
    id INTEGER PRIMARY KEY,
    mapping_id INTEGER NOT NULL REFERENCES mappings,
    rel_pc INTEGER NOT NULL,
    name TEXT NOT NULL,
    recorded_name TEXT NOT NULL,
    deobfuscated_name TEXT NOT NULL
);
CREATE TABLE symbols (
    id INTEGER PRIMARY KEY,
    frame_id INTEGER NOT NULL REFERENCES frames,
    inline_depth INTEGER NOT NULL,
    name TEXT NOT NULL,
    linkage_name TEXT NOT NULL,
    file TEXT NOT NULL,
    line INTEGER NOT NULL,
    UNIQUE (frame_id, inline_depth)
);
CREATE TABLE callsites (
    id INTEGER PRIMARY KEY,
    parent_id INTEGER REFERENCES callsites,
    frame_id INTEGER NOT NULL REFERENCES frames,
    depth INTEGER NOT NULL
);

CREATE TABLE heaps (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL REFERENCES processes,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    file_label TEXT NOT NULL,
    has_idle_size INTEGER NOT NULL
);
CREATE TABLE dumps (
    id INTEGER PRIMARY KEY,
    heap_id INTEGER NOT NULL REFERENCES heaps,
    number INTEGER NOT NULL,
    packet_order INTEGER NOT NULL,
    timestamp_ns INTEGER NOT NULL,
    packet_time_ns INTEGER NOT NULL,
    sampling_interval_bytes INTEGER NOT NULL,
    is_changed INTEGER NOT NULL,
    stands_alone INTEGER NOT NULL,
    is_last INTEGER NOT NULL,
    allocated_count INTEGER NOT NULL,
    allocated_bytes INTEGER NOT NULL,
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL
);
CREATE TABLE heap_changes (
    id INTEGER PRIMARY KEY,
    dump_id INTEGER NOT NULL REFERENCES dumps,
    callsite_id INTEGER NOT NULL REFERENCES callsites,
    allocated_count INTEGER NOT NULL,
    allocated_bytes INTEGER NOT NULL,
    freed_count INTEGER NOT NULL,
    freed_bytes INTEGER NOT NULL,
    idle_bytes INTEGER NOT NULL,
    last_dump_id INTEGER NOT NULL REFERENCES dumps,
    total_allocated_count INTEGER NOT NULL,
    total_allocated_bytes INTEGER NOT NULL,
    total_live_count INTEGER NOT NULL,
    total_live_bytes INTEGER NOT NULL
);

CREATE TABLE java_classes (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL REFERENCES processes,
    name TEXT NOT NULL,
    recorded_name TEXT NOT NULL,
    deobfuscated_name TEXT NOT NULL,
    location TEXT NOT NULL
);
CREATE TABLE java_labels (
    id INTEGER PRIMARY KEY,
    class_id INTEGER NOT NULL REFERENCES java_classes,
    root_type TEXT NOT NULL,
    is_native INTEGER NOT NULL
);
CREATE TABLE java_nodes (
    id INTEGER PRIMARY KEY,
    dump_id INTEGER NOT NULL REFERENCES dumps,
    parent_id INTEGER REFERENCES java_nodes,
    label_id INTEGER NOT NULL REFERENCES java_labels,
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL
);
CREATE TABLE java_fields (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL REFERENCES processes,
    class TEXT NOT NULL,
    name TEXT NOT NULL,
    recorded_class TEXT NOT NULL,
    recorded_name TEXT NOT NULL,
    deobfuscated_class TEXT NOT NULL,
    deobfuscated_name TEXT NOT NULL
);
CREATE TABLE java_graphs (
    id INTEGER PRIMARY KEY,
    dump_id INTEGER NOT NULL REFERENCES dumps,
    is_incomplete INTEGER NOT NULL
);
CREATE TABLE java_superclasses (
    id INTEGER PRIMARY KEY,
    dump_id INTEGER NOT NULL REFERENCES dumps,
    class_id INTEGER NOT NULL REFERENCES java_classes,
    superclass_id INTEGER NOT NULL REFERENCES java_classes
);
CREATE TABLE java_objects (
    id INTEGER PRIMARY KEY,
    dump_id INTEGER NOT NULL REFERENCES dumps,
    address INTEGER NOT NULL,
    class_id INTEGER NOT NULL REFERENCES java_classes,
    shallow_bytes INTEGER NOT NULL,
    native_bytes INTEGER NOT NULL,
    is_reachable INTEGER NOT NULL,
    dominator_id INTEGER REFERENCES java_objects,
    retained_count INTEGER,
    retained_bytes INTEGER,
    retained_native_bytes INTEGER
);
CREATE TABLE java_roots (
    id INTEGER PRIMARY KEY,
    dump_id INTEGER NOT NULL REFERENCES dumps,
    object_id INTEGER NOT NULL REFERENCES java_objects,
    root_type TEXT NOT NULL
);
CREATE TABLE java_references (
    id INTEGER PRIMARY KEY,
    dump_id INTEGER NOT NULL REFERENCES dumps,
    owner_id INTEGER NOT NULL REFERENCES java_objects,
    owned_id INTEGER NOT NULL REFERENCES java_objects,
    field_id INTEGER REFERENCES java_fields,
    strength TEXT NOT NULL
);

CREATE TABLE perf_events (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    rate TEXT NOT NULL,
    is_cpu_time INTEGER NOT NULL,
    unit TEXT NOT NULL,
    period INTEGER NOT NULL,
    is_off_cpu INTEGER NOT NULL,
    is_weight_optional INTEGER NOT NULL
);
CREATE TABLE perf_samples (
    id INTEGER PRIMARY KEY,
    time_ns INTEGER NOT NULL,
    thread_id INTEGER NOT NULL REFERENCES threads,
    callsite_id INTEGER NOT NULL REFERENCES callsites,
    event_id INTEGER NOT NULL REFERENCES perf_events,
    cpu INTEGER,
    samples INTEGER NOT NULL,
    weight INTEGER NOT NULL
);

CREATE TABLE warnings (
    id INTEGER PRIMARY KEY,
    process_id INTEGER REFERENCES processes,
    is_about_heap INTEGER NOT NULL,
    is_about_perf INTEGER NOT NULL,
    is_about_java_heap INTEGER NOT NULL,
    is_damage INTEGER NOT NULL,
    message TEXT NOT NULL
);
CREATE TABLE statistics (
    id INTEGER PRIMARY KEY,
    process_id INTEGER REFERENCES processes,
    name TEXT NOT NULL,
    value INTEGER NOT NULL
);
CREATE TABLE unwinding_times (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL REFERENCES processes,
    upper_limit_us INTEGER,
    samples INTEGER NOT NULL
);
CREATE TABLE packet_types (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    packets INTEGER NOT NULL,
    bytes INTEGER NOT NULL
);
CREATE TABLE inputs (
    id INTEGER PRIMARY KEY,
    format TEXT NOT NULL
);

CREATE VIEW samples AS
SELECT d.id AS dump_id, is_last, callsite_id, total_allocated_count AS allocated_count,
       total_allocated_bytes AS allocated_bytes, total_live_count AS live_count,
       total_live_bytes AS live_bytes,
       CASE d.id WHEN c.dump_id THEN c.idle_bytes ELSE 0 END AS idle_bytes
FROM heap_changes c JOIN dumps d ON d.id BETWEEN c.dump_id AND c.last_dump_id;

CREATE VIEW named_dumps AS
SELECT d.id AS id, p.pid AS pid, p.name AS process, h.kind AS kind, h.name AS heap, number,
       is_last, timestamp_ns, packet_time_ns, allocated_count, allocated_bytes, live_count,
       live_bytes
FROM dumps d JOIN heaps h ON h.id = d.heap_id JOIN processes p ON p.id = h.process_id;

CREATE VIEW named_callsites AS
SELECT c.id AS id, parent_id, depth, c.frame_id AS frame_id, f.name AS name, m.path AS library,
       coalesce(s.file, '') AS file, coalesce(s.line, 0) AS line
FROM callsites c JOIN frames f ON f.id = c.frame_id JOIN mappings m ON m.id = f.mapping_id
LEFT JOIN symbols s ON s.frame_id = f.id AND s.inline_depth = 0;

CREATE VIEW named_java_nodes AS
SELECT n.id AS id, dump_id, parent_id, c.name AS name, root_type, is_native, live_count, live_bytes
FROM java_nodes n JOIN java_labels l ON l.id = n.label_id JOIN java_classes c ON c.id = l.class_id;

CREATE VIEW named_java_objects AS
SELECT o.id AS id, dump_id, address, c.name AS name, shallow_bytes, native_bytes, is_reachable,
       dominator_id, retained_count, retained_bytes, retained_native_bytes
FROM java_objects o JOIN java_classes c ON c.id = o.class_id;
