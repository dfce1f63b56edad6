#!/usr/bin/env bats
# text, systrace, ctrace and json.
# shellcheck disable=SC2154 # helpers.bash and bats set these

load helpers

made=$testdata/timeline

encode() {
    protoc -I"$root/proto" -I"$made" --encode=perfetto.protos.Trace "${1:-trace_file}.proto"
}

# Bytes as the contents of a string in the text format.
escaped() {
    od -An -v -to1 | tr -d '\n' | tr ' ' '\134'
}

describe_vendor() {
    protoc -I"$made" -o vendor.desc vendor.proto
}

# json_value EXPRESSION: of the document on standard input, `d`, which a strict parser must take.
json_value() {
    python3 -c 'import json, sys
d = json.loads(sys.stdin.buffer.read().decode(), parse_constant=sys.exit)
print(eval(sys.argv[1]))' "$1"
}

@test "systrace merges the CPUs, and prints each event in its form with its thread" {
    encode <"$made/kernel.textproto" >trace
    run -0 --separate-stderr "$t2p" systrace trace
    diff "$made/kernel.txt" - <<<"$output"
    contains "$stderr" "left out: 1 ftrace event from before tracing started; 2 compact scheduler"
}

@test "events from before the start stay if the kernel's buffer was kept on purpose" {
    { cat "$made/kernel.textproto" && echo 'packet { ftrace_stats { preserve_ftrace_buffer: true } }'; } |
        encode >trace
    contains "$("$t2p" systrace trace)" " 0.999000: cpu_idle: state=1 cpu_id=0"
}

@test "an event that comes again keeps its own time and CPU, and its thread's owner at the time" {
    local us events=
    for us in 1 2 3 5 6 7; do
        events+="packet { ftrace_events { cpu: $us event { timestamp: ${us}000 pid: 9 print { buf: 'B|8|again' } } } }"
    done
    encode >trace <<<"$events packet { ftrace_events { cpu: 0
        event { timestamp: 4000 pid: 1 task_newtask { pid: 9 comm: 'later' } } } }"
    for us in 1 2 3; do
        echo "       <unknown>-9     (    8) [00$us] .... 0.00000$us: tracing_mark_write: B|8|again"
    done >wanted
    for us in 5 6 7; do
        echo "           later-9     (    9) [00$us] .... 0.00000$us: tracing_mark_write: B|8|again"
    done >>wanted
    "$t2p" systrace trace | grep again | diff wanted -
}

@test "ctrace is systrace in a zlib stream, and json holds the same lines" {
    encode <"$made/kernel.textproto" >trace
    "$t2p" convert ctrace --full-sort trace packed
    python3 -c 'import sys, zlib; f = sys.stdin.buffer
assert f.readline() == b"TRACE:\n"
sys.stdout.buffer.write(zlib.decompress(f.read()))' <packed | diff "$made/kernel.txt" -
    "$t2p" json -t end <trace >trace.json
    json_value 'd["systemTraceEvents"]' <trace.json | head -n -3 | diff "$made/kernel.txt" -
    run -0 json_value 'd["androidProcessDump"]' <trace.json
    contains "$output" $'S com.example.app         null\n'
    contains "$output" $'\nroot         100 101 RenderThread\n'
}

@test "json pairs slices, follows flows, and converts each sequence's clock" {
    encode <"$made/tracks.textproto" >trace
    run -0 --separate-stderr "$t2p" json trace
    diff "$made/tracks.json" - <<<"$output"
    contains "$stderr" "1 track event whose names or times were in lost packets; 1 slice end with no"
    contains "$stderr" "the recording lost packets 1 time"
    [[ $(json_value 'd["metadata"]["flags"]' <<<"$output") == "[1, 2]" ]]
}

@test "a track event waits for a clock snapshot that comes after it" {
    encode >trace <<'END'
packet { timestamp: 5000 timestamp_clock_id: 3 track_event { type: TYPE_INSTANT name: "early" } }
packet { clock_snapshot { clocks { clock_id: 6 timestamp: 9000 } clocks { clock_id: 3 timestamp: 0 } } }
END
    [[ $("$t2p" json trace | json_value 'd["traceEvents"][-1]["ts"]') == 14 ]]
}

@test "ftrace's own clock is moved to the boot clock, and losses and other machines are told of" {
    encode >trace <<'END'
packet { ftrace_events { cpu: 0 lost_events: true ftrace_clock: FTRACE_CLOCK_GLOBAL ftrace_timestamp: 1000
  boot_timestamp: 2000001000 event { timestamp: 5000 pid: 0 cpu_idle { state: 1 } } } }
packet { machine_id: 7 ftrace_events { cpu: 0 event { timestamp: 6000 pid: 0 cpu_idle { state: 2 } } } }
END
    run -0 "$t2p" systrace trace
    contains "$output" " 2.000005: cpu_idle: state=1"
    lacks "$output" "state=2"
    contains "$output" "1 packet from other machines"
    contains "$output" "the kernel's buffer overflowed 1 time"
}

@test "a task's state is read as its kernel meant it" {
    local release state letters
    while read -r release state letters; do
        encode >trace <<<"packet { system_info { utsname { sysname: 'Linux' release: '$release' } } }
            packet { ftrace_events { cpu: 0 event { timestamp: 1 sched_switch { prev_state: $state } } } }"
        contains "$("$t2p" systrace trace)" "prev_state=$letters ==>"
    done <<'END'
4.4.1 2048 R+
4.9.1 4096 R+
4.9.1 130 D|K
4.9.1 1026 I
4.14.1 256 R+
6.1.1 128 I
6.1.1 4096 ?
END
}

@test "text from the trace cannot forge a line or break the JSON" {
    local text='#a long name\n  x-1 (1) [000] .... 1.0: forged: \" \\ \033[2J \377 \342\200\256'
    encode >trace 2>/dev/null <<END
packet { process_tree { processes { pid: 1 cmdline: "$text" } threads { tid: 1 tgid: 1 name: "$text" } } }
packet { ftrace_events { cpu: 0
  event { timestamp: 1 pid: 1 print { buf: "$text" } }
  event { timestamp: 2 pid: 1 generic { event_name: "$text" field { name: "$text" str_value: "$text" } } }
  event { timestamp: 3 pid: 1 dpu_tracing_mark_write { type: 10 } } } }
packet { timestamp: 1 track_event { type: TYPE_INSTANT name: "$text" categories: "$text"
  debug_annotations { name: "$text" string_value: "$text" }
  debug_annotations { name: "open" legacy_json_value: "1},{\\"ph\\":\\"forged\\"" } } }
END
    "$t2p" systrace trace >lines
    [[ $(grep -cv '^#' lines) == 3 ]]
    run -1 grep -P '[\x00-\x1f]' lines
    contains "$(<lines)" 'tracing_mark_write: #a long name\x0a  x-1'
    "$t2p" json trace >trace.json
    json_value 'd["systemTraceEvents"]' <trace.json | head -n -3 | diff lines -
    [[ $(json_value 'd["traceEvents"][-1]["args"]["open"]' <trace.json) == '1},{"ph":"forged"' ]]
    contains "$("$t2p" text trace 2>&1)" "buf: \"$text\""
}

@test "without a descriptor, text knows the types of proto/" {
    local name
    for name in kernel tracks; do
        encode <"$made/$name.textproto" >trace
        protoc -I"$root/proto" -I"$made" --decode=perfetto.protos.Trace trace_file.proto <trace |
            sed 's/is_incremental: 1/is_incremental: true/; s/dropped: true/dropped: 1/' >wanted
        "$t2p" text trace | diff wanted -
    done
}

@test "text with a full descriptor encodes to the same bytes" {
    describe_vendor
    encode vendor >trace <<'END'
packet { [perfetto.protos.gadget] { mode: REVERSE ratio: 0.1 precise: 0.30000000000000004 offset: -9
  fixed: -2 steps: [1, -1] raw: "\000'\t\377" inner { ratio: -inf inner {} } is_on: false
  large: 18446744073709551615 } }
END
    "$t2p" text --descriptor vendor.desc trace >trace.txt
    protoc -I"$made" --decode=perfetto.protos.Trace vendor.proto <trace | diff - trace.txt
    encode vendor <trace.txt | cmp - trace
}

@test "text tells apart kernel events that differ in one byte, at any length" {
    python3 -c 'import random
random.seed(1)
for time in range(20000):
    text = "a" * random.randrange(80) + random.choice(["", "b", "\\000"])
    print(f"""packet {{ ftrace_events {{ event {{ timestamp: {time ** 3} pid: {random.randrange(4)}
        print {{ buf: "{text}" }} }} }} }}""")' | encode >trace
    protoc -I"$root/proto" -I"$made" --decode=perfetto.protos.Trace trace_file.proto <trace >wanted
    "$t2p" text trace | cmp wanted -
}

@test "a singular field that a writer repeats is merged, as protoc does" {
    describe_vendor
    # timestamp: 1, gadget { offset: 1 }, timestamp: 2, gadget { is_on: true }
    printf '\x0a\x0e\x40\x01\xc2\x3e\x02\x20\x02\x40\x02\xc2\x3e\x02\x48\x01' >trace
    diff <(protoc -I"$made" --decode=perfetto.protos.Trace vendor.proto <trace) \
        <("$t2p" text --descriptor vendor.desc trace)
}

@test "unknown fields are printed as protoc --decode_raw does, or left out" {
    encode vendor >trace <<<'packet { timestamp: 5 [perfetto.protos.gadget] { mode: REVERSE ratio: 1
        precise: 1 raw: "\377" inner { is_on: true } } }'
    diff <(protoc --decode_raw <trace | tail -n +3) <("$t2p" text trace | tail -n +3)
    [[ $("$t2p" text --skip-unknown trace) == $'packet {\n  timestamp: 5\n}' ]]
}

@test "a trace can describe its own extensions, plain or gzipped" {
    describe_vendor
    local event='packet { timestamp: 1000 track_event { type: 3 name: "use"
        [perfetto.protos.used_gadget] { mode: REVERSE steps: [1, 2] inner { is_on: true } } } }'
    encode vendor <<<"$event" >trace
    run -0 "$t2p" json trace
    contains "$output" "arguments of unknown kinds: 1 of field 1000; give Perfetto's schema with"

    local set
    for set in "extension_set: '$(escaped <vendor.desc)'" \
        "extension_set_gzip: '$(gzip <vendor.desc | escaped)'"; do
        encode vendor <<<"packet { extension_descriptor { $set } } $event" >trace
        contains "$("$t2p" text trace)" $'[perfetto.protos.used_gadget] {\n      mode: REVERSE'
        contains "$("$t2p" json trace)" \
            '{"used_gadget":{"mode":"REVERSE","steps":[1,2],"inner":{"is_on":true}}}'
    done
}

@test "other kernel events are counted, until a descriptor or the trace names them" {
    describe_vendor
    # A DescriptorProto: `message door { optional string which = 1; }`, after the event it describes.
    encode vendor >trace <<'END'
packet { ftrace_events { cpu: 0 event { timestamp: 1000 pid: 0 fan_speed { fan: "top" change: -3 } }
  event { timestamp: 2000 pid: 0 described_by_trace { fan: "back" } } } }
packet { ftrace_events { cpu: 0 generic_event_descriptors { field_id: 65536
  event_descriptor: "\n\004door\022\013\n\005which\030\001(\t" } } }
END
    run -0 "$t2p" systrace trace
    contains "$output" "0.000002: door: which=back"
    contains "$output" "left out ftrace events of unknown kinds: 1 of field 900"
    run -0 "$t2p" systrace --descriptor vendor.desc trace
    contains "$output" "0.000001: fan_speed: fan=top change=-3"
    lacks "$output" "left out"
}

@test "a file that is no descriptor of traces is refused, and nothing is written" {
    encode <"$made/kernel.textproto" >trace
    run -1 "$t2p" text --descriptor "$made/vendor.proto" trace out
    contains "$output" "vendor.proto: not a sound FileDescriptorSet"
    contains "$output" "protoc --include_imports -o"
    protoc -I"$root/proto" -o other.desc descriptor_set.proto
    run -1 "$t2p" text --descriptor other.desc trace out
    contains "$output" "neither defines nor extends"
    [[ ! -e out ]]
    describe_vendor
    run -1 "$t2p" text --descriptor vendor.desc trace vendor.desc
    run -1 "$t2p" systrace trace trace
    run -2 "$t2p" systrace --truncate middle trace
}

@test "text unpacks compressed packets, and names the profile's fields" {
    "$t2p" util decompress_packets "$testdata/deflate.pftrace" plain
    "$t2p" text "$testdata/deflate.pftrace" >trace.txt
    gzip <plain | "$t2p" text | diff - trace.txt
    contains "$(<trace.txt)" $'      samples {\n        callstack_id: '
}

@test "each mode takes a cut trace, unless it is strict" {
    encode <"$made/kernel.textproto" | head -c -5 >trace
    local mode
    for mode in text systrace ctrace json; do
        run -0 "$t2p" "$mode" trace "$mode.out"
        contains "$output" "warning:"
        run -1 "$t2p" "$mode" --strict trace strict.out
        [[ -s $mode.out && ! -e strict.out ]]
    done
    contains "$(<systrace.out)" "newcomm=second"
}

@test "a trace with nothing for the mode says so" {
    run -0 "$t2p" systrace "$testdata/demo-single.pftrace"
    contains "$output" "no ftrace events"
    run -0 --separate-stderr "$t2p" json "$testdata/demo-single.pftrace"
    contains "$stderr" "neither track events nor ftrace events"
    json_value 'd["traceEvents"]' <<<"$output"
}
