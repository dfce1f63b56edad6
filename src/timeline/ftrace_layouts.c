#include "timeline/ftrace_layouts.h"

#include "base/array.h"
#include "ftrace.pb.h"

#define EVENT(name) timeline_FtraceEvent_##name##_tag

/* clang-format off */
#define STEP(text, field, style, needs_field) {text, sizeof(text) - 1, field, style, needs_field}
#define TEXT(text) STEP(text, 0, STYLE_NONE, false)
#define VALUE(text, message, name, style) STEP(text, timeline_##message##_##name##_tag, STYLE_##style, false)
#define KEYED(text, message, name, style) STEP(text, timeline_##message##_##name##_tag, STYLE_##style, true)
#define NAMED(message, name, style) KEYED(" " #name "=", message, name, style)

#define CLOCK_STEPS \
    {VALUE(" ", PowerState, name, TEXT), NAMED(PowerState, state, UINT64), NAMED(PowerState, cpu_id, UINT64)}
#define SOFTIRQ_STEPS \
    {NAMED(Softirq, vec, UINT32), VALUE(" [action=", Softirq, vec, SOFTIRQ), TEXT("]")}
#define MARK_STEPS \
    {VALUE(" ", TracingMark, type, CHARACTER), VALUE("|", TracingMark, pid, INT32), \
     VALUE("|", TracingMark, name, TEXT), VALUE("|", TracingMark, value, INT32)}
#define I2C_STEPS \
    {VALUE(" i2c-", I2cMessage, adapter_nr, INT32), VALUE(" #", I2cMessage, msg_nr, UINT32), \
     KEYED(" a=", I2cMessage, addr, THREE_HEX_DIGITS), KEYED(" f=", I2cMessage, flags, FOUR_HEX_DIGITS), \
     KEYED(" l=", I2cMessage, len, UINT32), KEYED(" ", I2cMessage, buf, BYTE_LIST)}

static const struct event_layout layouts[] = {
    {EVENT(print), "tracing_mark_write", {VALUE(" ", Print, buf, LINE)}},
    {EVENT(sched_switch), NULL,
     {NAMED(SchedSwitch, prev_comm, TEXT), NAMED(SchedSwitch, prev_pid, INT32),
      NAMED(SchedSwitch, prev_prio, INT32), NAMED(SchedSwitch, prev_state, TASK_STATE), TEXT(" ==>"),
      NAMED(SchedSwitch, next_comm, TEXT), NAMED(SchedSwitch, next_pid, INT32),
      NAMED(SchedSwitch, next_prio, INT32)}},
    {EVENT(sched_wakeup), NULL,
     {NAMED(SchedWakeup, comm, TEXT), NAMED(SchedWakeup, pid, INT32), NAMED(SchedWakeup, prio, INT32),
      NAMED(SchedWakeup, target_cpu, THREE_DIGITS)}},
    {EVENT(sched_blocked_reason), NULL,
     {NAMED(SchedBlockedReason, pid, INT32), KEYED(" iowait=", SchedBlockedReason, io_wait, UINT32),
      NAMED(SchedBlockedReason, caller, HEX)}},
    {EVENT(clock_set_rate), NULL, CLOCK_STEPS},
    {EVENT(clock_enable), NULL, CLOCK_STEPS},
    {EVENT(clock_disable), NULL, CLOCK_STEPS},
    {EVENT(clk_set_rate), NULL, {VALUE(" ", Clk, name, TEXT), VALUE(" ", Clk, rate, UINT64)}},
    {EVENT(binder_transaction), NULL,
     {VALUE(" transaction=", BinderTransaction, debug_id, UINT32),
      VALUE(" dest_node=", BinderTransaction, target_node, UINT32),
      VALUE(" dest_proc=", BinderTransaction, to_proc, INT32),
      VALUE(" dest_thread=", BinderTransaction, to_thread, INT32),
      VALUE(" reply=", BinderTransaction, reply, INT32),
      VALUE(" flags=0x", BinderTransaction, flags, HEX), VALUE(" code=0x", BinderTransaction, code, HEX)}},
    {EVENT(binder_transaction_received), NULL,
     {VALUE(" transaction=", BinderTransaction, debug_id, UINT32)}},
    {EVENT(binder_transaction_alloc_buf), NULL,
     {VALUE(" transaction=", BinderAllocBuf, debug_id, UINT32), NAMED(BinderAllocBuf, data_size, UINT64),
      NAMED(BinderAllocBuf, offsets_size, UINT64)}},
    {EVENT(mm_filemap_add_to_page_cache), NULL,
     {VALUE(" dev ", Filemap, s_dev, DEVICE), VALUE(" ino ", Filemap, i_ino, HEX),
      VALUE(" page=0000000000000000 pfn=", Filemap, pfn, UINT64), VALUE(" ofs=", Filemap, index, PAGE_OFFSET)}},
    {EVENT(workqueue_activate_work), NULL, {VALUE(" work struct ", Workqueue, work, HEX)}},
    {EVENT(workqueue_execute_start), NULL,
     {VALUE(" work struct ", Workqueue, work, HEX), VALUE(": function ", Workqueue, function, HEX)}},
    {EVENT(workqueue_execute_end), NULL, {VALUE(" work struct ", Workqueue, work, HEX)}},
    {EVENT(workqueue_queue_work), NULL,
     {VALUE(" work struct=", Workqueue, work, HEX), NAMED(Workqueue, function, HEX),
      NAMED(Workqueue, workqueue, TEXT), NAMED(Workqueue, req_cpu, INT32), NAMED(Workqueue, cpu, INT32)}},
    {EVENT(irq_handler_entry), NULL, {NAMED(IrqEntry, irq, INT32), NAMED(IrqEntry, name, TEXT)}},
    {EVENT(irq_handler_exit), NULL, {NAMED(IrqExit, irq, INT32), VALUE(" ret=", IrqExit, ret, HANDLED)}},
    {EVENT(softirq_entry), NULL, SOFTIRQ_STEPS},
    {EVENT(softirq_exit), NULL, SOFTIRQ_STEPS},
    {EVENT(hrtimer_expire_entry), NULL, {NAMED(Hrtimer, function, HEX)}},
    {EVENT(tracing_mark_write), NULL,
     {VALUE(" ", TracingMark, trace_begin, BEGIN_OR_END), VALUE("|", TracingMark, pid, INT32),
      VALUE("|", TracingMark, trace_name, TEXT)}},
    {EVENT(dpu_tracing_mark_write), "tracing_mark_write", MARK_STEPS},
    {EVENT(g2d_tracing_mark_write), "tracing_mark_write", MARK_STEPS},
    {EVENT(panel_write_generic), NULL, MARK_STEPS},
    {EVENT(samsung_tracing_mark_write), NULL,
     {VALUE(" ", SamsungMark, trace_type, CHARACTER), VALUE("|", SamsungMark, pid, INT32),
      VALUE("|", SamsungMark, trace_name, TEXT), VALUE("|", SamsungMark, value, INT32)}},
    {EVENT(cgroup_attach_task), NULL,
     {NAMED(CgroupTask, dst_root, INT32), NAMED(CgroupTask, dst_id, INT32),
      KEYED(" cgroup=", CgroupTask, cname, TEXT), NAMED(CgroupTask, dst_level, INT32),
      NAMED(CgroupTask, dst_path, TEXT), NAMED(CgroupTask, pid, INT32), NAMED(CgroupTask, comm, TEXT)}},
    {EVENT(i2c_read), NULL, I2C_STEPS},
    {EVENT(i2c_write), NULL, I2C_STEPS},
    {EVENT(i2c_reply), NULL, I2C_STEPS},
    {EVENT(i2c_result), NULL,
     {VALUE(" i2c-", I2cResult, adapter_nr, INT32), KEYED(" n=", I2cResult, nr_msgs, UINT32),
      NAMED(I2cResult, ret, INT32)}},
};
/* clang-format on */

const struct event_layout *ftrace_layout_of(uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (layouts[i].number == number)
            return &layouts[i];
    }
    return NULL;
}
