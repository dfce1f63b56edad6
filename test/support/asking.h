/* Questions about made traces, through the public header. */
#ifndef TEST_SUPPORT_ASKING_H
#define TEST_SUPPORT_ASKING_H

#include "support/conversion_fixture.h"
#include "support/made_trace.h"

/* The arguments are the command, and then initializers of t2p_question. */
#define QUESTION(...) (&(struct t2p_question){sizeof(struct t2p_question), __VA_ARGS__})

/* Loads the trace as it is so far. */
static inline struct t2p_converter *asking_load(void)
{
    struct t2p_converter *converter = t2p_converter_create(OPTIONS(.flags = T2P_QUESTIONS_ONLY));
    assert_int_equal(conversion_load(converter, made_trace()), T2P_OK);
    return converter;
}

static inline const struct t2p_value *asking_value(const struct t2p_answer *answer,
                                                   const char *path)
{
    const struct t2p_value *value = t2p_value_find(answer->value, path);
    if (!value)
        fail_msg("the answer has no %s: %s", path, answer->reason);
    return value;
}

static inline uint32_t asking_verdict(struct t2p_converter *converter,
                                      const struct t2p_question *question)
{
    struct t2p_answer *answer = t2p_converter_ask(converter, question);
    assert_int_equal(answer->status, T2P_OK);
    uint32_t verdict = answer->verdict;
    t2p_answer_destroy(answer);
    return verdict;
}

#endif
