#include "measure/quiet.h"
#include "support/test.h"

static double level;
static int shared_for; /* readings */

static double gauge(void)
{
    return shared_for-- > 0 ? 1.6 * level : level;
}

static struct quiet start(double budget, double first_level)
{
    level = first_level;
    shared_for = 0;
    return quiet_new(budget, gauge);
}

static void it_waits_out_company_and_asks_for_a_retake(void **state)
{
    struct quiet quiet = start(1000, 1);

    shared_for = 50;
    double since = quiet_wait(&quiet);

    assert_int_equal(shared_for, -1);
    assert_true(quiet_held(&quiet, since));
    shared_for = 1;
    assert_false(quiet_held(&quiet, since));
    assert_false(quiet.fell);
}

static void a_start_in_company_is_found_out(void **state)
{
    struct quiet quiet = start(1000, 1.6);

    level = 1;
    quiet_wait(&quiet);
    assert_true(quiet.fell);
    shared_for = 1;
    assert_false(quiet_held(&quiet, 0));
}

static void it_gives_up_when_company_stays(void **state)
{
    struct quiet quiet = start(0.1, 1);

    level = 1.6;
    assert_true(quiet_held(&quiet, quiet_wait(&quiet)));
    assert_true(quiet.lost > 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_waits_out_company_and_asks_for_a_retake),
        cmocka_unit_test(a_start_in_company_is_found_out),
        cmocka_unit_test(it_gives_up_when_company_stays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
