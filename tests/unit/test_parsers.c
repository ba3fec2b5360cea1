/* Seeded mutations of good inputs. Each parser must accept the originals, and otherwise accept soundly or say why not.
 */
#include "support.h"

#include "../fuzz/parsers.h"
#include "rng/rng.h"

enum { MUTANTS = 3000 };

static void mutate(mxb_text *input, const char *seed, uint64_t number) {
    static const char alphabet[] = "0123456789.,;-+e \t\n\r\"'#%:[]{}()^*/ax&\xFF";
    mxb_put(input, seed);
    for (uint64_t edit = 0; edit <= number % 3 && input->length > 0; edit++) {
        uint32_t words[4];
        mxb_stream_words(&(mxb_stream){.seed = 1, .run = number}, edit, words);
        const size_t at = words[0] % input->length;
        if (words[1] % 3 == 0) {
            memmove(input->data + at, input->data + at + 1, input->length-- - at);
        } else if (words[1] % 16 == 1) {
            input->length = at;
        } else {
            input->data[at] = alphabet[words[2] % sizeof alphabet];
        }
    }
}

static void mutants_are_read_or_refused(void **state UNUSED) {
    for (const parser *p = PARSERS; p->name; p++) {
        for (const char *const *seed = p->seeds; *seed; seed++) {
            mxb_error error;
            assert_ok(p->parse(*seed, strlen(*seed), &error));
            for (uint64_t number = 0; number < MUTANTS; number++) {
                MXB_TEXT(input);
                mutate(&input, *seed, number);
                for (uint64_t byte = 0; !**seed && byte < 70 + number % 20; byte++) { /* a tally is mostly zeros */
                    const double u = mxb_stream_uniform(&(mxb_stream){.run = number}, byte);
                    mxb_put_bytes(&input, &(unsigned char){u < 0.05 ? (unsigned char)(u * 5000) : 0}, 1);
                }
                const mxb_status status = p->parse(mxb_text_string(&input), input.length, &error);
                assert_true(status == MXB_OK ||
                            (status == MXB_BAD_INPUT && error.message[0] && !strchr(error.message, '\n')));
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(mutants_are_read_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
