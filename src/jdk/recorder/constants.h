/* The constants that events name by id, and the writing of a type's fields by name.
 *
 * A constant is encoded when it is first asked for, so nothing here points at what may be unloaded.
 * Every chunk needs its own copy, so an id is good only for one "epoch", which ends with the chunk.
 * No id is ever used for another value, as readers carry constants over from chunk to chunk.
 *
 * The caller of all these is running, and holds recorder_lock. Null has the id 0. */
#pragma once

#include "jdk/recorder/schema.h"
#include "runtime/threads/java_stack.h"

/* Guards the constants, and the events that wait to be written. */
extern Mutex recorder_lock;
/* Counts the epochs. It changes only while the world is stopped. */
extern uint64_t constants_epoch;
/* The most frames of a stack trace. */
extern _Atomic uint32_t constants_stack_depth;

/* The value of a field. A field within a structure has a name such as heapSpace.start. */
typedef struct FieldValue {
  const char *name;
  int64_t number;   /* an integer, a boolean, or the id of a constant */
  const char *text; /* a string, or a constant that is only a string, such as a GCCause */
  double fraction;
} FieldValue;

typedef struct FieldValues {
  const FieldValue *items;
  size_t count;
  const struct FieldValues *more;
} FieldValues;

/* FIELD_VALUES({"gcId", .number = id}, {"cause", .text = cause}) */
#define FIELD_VALUES(...)                           \
  ((FieldValues){(const FieldValue[]){__VA_ARGS__}, \
                 sizeof((const FieldValue[]){__VA_ARGS__}) / sizeof(FieldValue), NULL})

/* A field that has no value is zero or null, and a value that has no field is left out. */
void constants_write_fields(Output *out, const SchemaType *type, FieldValues values);

/* A thread's id is that of its java.lang.Thread. */
int64_t constants_thread(const Object *java_thread);
int64_t constants_class(const Class *class);
/* The stack from `frame` on. */
int64_t constants_stack_trace(JavaFrame *frame);
/* The JDK keeps the strings that a program's events repeat, and gives them their ids. */
void constants_add_string(int64_t id, const Object *string);

/* Moves the new constants to `out`, as the body of a checkpoint. It stays empty if there are none.
 */
void constants_take(Output *out);
size_t constants_waiting_bytes(void);
void constants_end_epoch(void);
/* Comes when classes have been unloaded, as others may get their addresses. */
void constants_forget_metadata(void);
