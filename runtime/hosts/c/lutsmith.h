/* Lutsmith's runtime, for C and for any language that can call C.
 *
 * Objects are immutable, and threads may share them. A call that fails returns
 * a status other than LUTSMITH_OK and writes none of its outputs.
 *
 * Numbers are integers in row-major order: a boolean is 0 or 1, and a
 * fixed-point number is its value times 2^fraction_bits. Each takes the `words`
 * of its type, in two's complement, lowest first. One word is an int64_t. */
#ifndef LUTSMITH_H
#define LUTSMITH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Later versions may append others. */
typedef enum lutsmith_status {
  LUTSMITH_OK,
  /* Bytes are damaged, too new or of another kind. */
  LUTSMITH_FORMAT_ERROR,
  /* Keys, values and programs do not belong together. */
  LUTSMITH_KEY_MISMATCH,
  LUTSMITH_INVALID_ARGUMENT,
  LUTSMITH_OUT_OF_MEMORY,
  /* A file cannot be read or written, or the system failed otherwise. */
  LUTSMITH_SYSTEM_ERROR,
  /* The function raised, so there is nothing to decrypt. The cause has the
   * place, the class and the message, as in "f.py:3: ValueError: too much". */
  LUTSMITH_RAISED
} lutsmith_status;

/* The cause of this thread's last failure. Valid until its next. */
const char *lutsmith_last_error(void);

/* A whole program, which a server runs. */
typedef struct lutsmith_program lutsmith_program;
/* A program's client half. A whole program's bytes also give one. */
typedef struct lutsmith_client lutsmith_client;
typedef struct lutsmith_secret_key lutsmith_secret_key;
typedef struct lutsmith_evaluation_keys lutsmith_evaluation_keys;
typedef struct lutsmith_public_key lutsmith_public_key;
typedef struct lutsmith_value lutsmith_value;

/* The contents of a file. Those that this library gives are wiped and released
 * by lutsmith_bytes_free. */
typedef struct lutsmith_bytes {
  const uint8_t *data;
  size_t size;
} lutsmith_bytes;

void lutsmith_bytes_free(lutsmith_bytes bytes);
lutsmith_status lutsmith_read_file(const char *path, lutsmith_bytes *out);
/* Atomic. Only its owner can read a secret key, and none is ever replaced. */
lutsmith_status lutsmith_write_file(const char *path, lutsmith_bytes bytes);
/* The size of the first value, where several lie end to end. It is never 0. */
lutsmith_status lutsmith_first_value_size(lutsmith_bytes values, size_t *out);

/* Each of the six types has these three functions. `free` accepts NULL. */
#define LUTSMITH_FILE_FUNCTIONS(type)                                          \
  lutsmith_status type##_deserialize(lutsmith_bytes bytes, type **out);        \
  lutsmith_status type##_serialize(const type *object, lutsmith_bytes *out);   \
  void type##_free(type *object);
LUTSMITH_FILE_FUNCTIONS(lutsmith_program)
LUTSMITH_FILE_FUNCTIONS(lutsmith_client)
LUTSMITH_FILE_FUNCTIONS(lutsmith_secret_key)
LUTSMITH_FILE_FUNCTIONS(lutsmith_evaluation_keys)
LUTSMITH_FILE_FUNCTIONS(lutsmith_public_key)
LUTSMITH_FILE_FUNCTIONS(lutsmith_value)
#undef LUTSMITH_FILE_FUNCTIONS

/* The pointers in these three live as long as the object that they describe. */
typedef struct lutsmith_function {
  size_t index;
  const char *name;
  size_t argument_count;
  size_t result_count;
} lutsmith_function;

typedef struct lutsmith_type {
  /* Of an argument; otherwise it may be empty. */
  const char *name;
  size_t rank;
  const uint32_t *shape;
  size_t element_count;
  size_t words;
  uint32_t fraction_bits;
  int is_clear;
} lutsmith_type;

/* The ends of a range, both included. Each has as many words as it needs. */
typedef struct lutsmith_range {
  const int64_t *low, *high;
  size_t low_words, high_words;
} lutsmith_range;

lutsmith_status lutsmith_function_count(const lutsmith_client *client,
                                        size_t *out);
lutsmith_status lutsmith_function_at(const lutsmith_client *client,
                                     size_t index, lutsmith_function *out);
/* `name` may be NULL if the program has one function. */
lutsmith_status lutsmith_find_function(const lutsmith_client *client,
                                       const char *name,
                                       lutsmith_function *out);
lutsmith_status lutsmith_argument_type(const lutsmith_client *client,
                                       size_t function, size_t argument,
                                       lutsmith_type *out);
lutsmith_status lutsmith_result_type(const lutsmith_client *client,
                                     size_t function, size_t result,
                                     lutsmith_type *out);
lutsmith_status lutsmith_value_type(const lutsmith_value *value,
                                    lutsmith_type *out);
lutsmith_status lutsmith_argument_range(const lutsmith_client *client,
                                        size_t function, size_t argument,
                                        lutsmith_range *out);
lutsmith_status lutsmith_result_range(const lutsmith_client *client,
                                      size_t function, size_t result,
                                      lutsmith_range *out);
/* All of the above as JSON, with each parameter of the Python function and the
 * arguments that it travels in: one for a tensor or text, more for a record. */
lutsmith_status lutsmith_describe(const lutsmith_client *client,
                                  lutsmith_bytes *out);

/* The client's side. Each `size` counts words. */

lutsmith_status lutsmith_make_secret_key(const lutsmith_client *client,
                                         lutsmith_secret_key **out);
lutsmith_status lutsmith_make_evaluation_keys(const lutsmith_secret_key *secret,
                                              lutsmith_evaluation_keys **out);
lutsmith_status lutsmith_make_public_key(const lutsmith_client *client,
                                         const lutsmith_secret_key *secret,
                                         lutsmith_public_key **out);
lutsmith_status lutsmith_encrypt(const lutsmith_client *client,
                                 const lutsmith_secret_key *secret,
                                 size_t function, size_t argument,
                                 const int64_t *numbers, size_t size,
                                 lutsmith_value **out);
/* Encrypts the part of the argument that `subscripts` subscripts would pick: 0
 * for all of it, 1 for a vector's element or a matrix's row. */
lutsmith_status lutsmith_encrypt_public(const lutsmith_client *client,
                                        const lutsmith_public_key *key,
                                        size_t function, size_t argument,
                                        size_t subscripts,
                                        const int64_t *numbers, size_t size,
                                        lutsmith_value **out);
/* `size` is the element_count of the value's type, times its words. */
lutsmith_status lutsmith_decrypt(const lutsmith_secret_key *secret,
                                 const lutsmith_value *value, int64_t *numbers,
                                 size_t size);

/* Encrypts a parameter of the Python function, given by its name and as JSON,
 * into a value for each of its `count` arguments. */
lutsmith_status lutsmith_encrypt_json(const lutsmith_client *client,
                                      const lutsmith_secret_key *secret,
                                      size_t function, const char *parameter,
                                      const char *json, lutsmith_value **values,
                                      size_t count);
/* What the function returned, as JSON, given all of its results. */
lutsmith_status lutsmith_decrypt_json(const lutsmith_client *client,
                                      const lutsmith_secret_key *secret,
                                      size_t function,
                                      lutsmith_value *const *results,
                                      size_t count, lutsmith_bytes *out);

/* The server's side. */

/* One element or row of an array, along its first axis. */
lutsmith_status lutsmith_take(const lutsmith_value *value, size_t index,
                              lutsmith_value **out);

/* Joins values of one type and argument along a new first axis. */
lutsmith_status lutsmith_stack(lutsmith_value *const *values, size_t count,
                               lutsmith_value **out);

/* The same ciphertexts, as a value for arguments of this name. */
lutsmith_status lutsmith_for_argument(const lutsmith_value *value,
                                      const char *name, lutsmith_value **out);

/* A value, or else the numbers of a clear argument. */
typedef struct lutsmith_argument {
  const lutsmith_value *value;
  const int64_t *numbers;
  size_t size;
} lutsmith_argument;

/* The counts are those of lutsmith_function, and the caller frees each result.
 * Uses LUTSMITH_THREADS threads, by default one for each core. */
lutsmith_status lutsmith_run(const lutsmith_program *program, size_t function,
                             const lutsmith_evaluation_keys *keys,
                             const lutsmith_argument *arguments,
                             size_t argument_count, lutsmith_value **results,
                             size_t result_count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
