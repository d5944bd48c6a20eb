/* Runs examples/clamp.flow through the C API:
 *
 *   lutsmith compile examples/clamp.flow -o clamp.program
 *   clamp clamp.program 200 99
 */
#include <lutsmith.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { ARGUMENTS = 2, RESULTS = 3 };

static void check(lutsmith_status status) {
  if (status != LUTSMITH_OK) {
    fprintf(stderr, "error: %s\n", lutsmith_last_error());
    exit(1);
  }
}

/* The server's part, which has no secret key. */
static void compute(lutsmith_bytes file, size_t function,
                    const lutsmith_evaluation_keys *keys,
                    lutsmith_value **values, lutsmith_value **results) {
  lutsmith_program *program;
  lutsmith_argument arguments[] = {{.value = values[0]}, {.value = values[1]}};
  check(lutsmith_program_deserialize(file, &program));
  check(lutsmith_run(program, function, keys, arguments, ARGUMENTS, results,
                     RESULTS));
  lutsmith_program_free(program);
}

int main(int argc, char **argv) {
  if (argc != 2 + ARGUMENTS) {
    fprintf(stderr, "usage: %s PROGRAM X LIMIT\n", argv[0]);
    return 2;
  }
  lutsmith_bytes file;
  lutsmith_client *client;
  lutsmith_function clamp;
  check(lutsmith_read_file(argv[1], &file));
  check(lutsmith_client_deserialize(file, &client));
  check(lutsmith_find_function(client, "clamp", &clamp));

  lutsmith_secret_key *secret;
  lutsmith_value *values[ARGUMENTS], *results[RESULTS];
  check(lutsmith_make_secret_key(client, &secret));
  for (size_t i = 0; i < ARGUMENTS; ++i) {
    int64_t number = strtoll(argv[2 + i], NULL, 10);
    check(lutsmith_encrypt(client, secret, clamp.index, i, &number, 1,
                           &values[i]));
  }

  lutsmith_evaluation_keys *keys;
  check(lutsmith_make_evaluation_keys(secret, &keys));
  compute(file, clamp.index, keys, values, results);

  for (size_t i = 0; i < RESULTS; ++i) {
    int64_t number;
    check(lutsmith_decrypt(secret, results[i], &number, 1));
    printf("%" PRId64 "%s", number, i + 1 < RESULTS ? " " : "\n");
    lutsmith_value_free(results[i]);
  }
  for (size_t i = 0; i < ARGUMENTS; ++i)
    lutsmith_value_free(values[i]);
  lutsmith_evaluation_keys_free(keys);
  lutsmith_secret_key_free(secret);
  lutsmith_client_free(client);
  lutsmith_bytes_free(file);
  return 0;
}
