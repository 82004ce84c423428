"""How the page names the settings that an error speaks of."""

import pytest

from decidedly.errors import InputError, ModelError, Setting
from decidedly.web.error_messages import page_message

RESTART = " To set that, start `decidedly ui` again with it."


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("Tick ", Setting("share_spans"), "."), "Tick “share spans”."),
        (InputError("Try ", Setting("max_words", "3"), "."), "Try “max words” at 3."),
        (InputError("See ", Setting("text_column"), "."), "See “The model reads”."),
        (ModelError("Raise ", Setting("timeout_s"), "."), f"Raise --timeout.{RESTART}"),
        (ModelError("Use ", Setting("model", "jev"), "."), f"Use --model jev.{RESTART}"),
        (
            ModelError("Row 3: ", ModelError("Lower ", Setting("requests_per_second"), ".")),
            f"Row 3: Lower --rate-limit.{RESTART}",
        ),
    ],
)
def test_a_control_is_named_by_its_label_and_a_startup_setting_by_its_flag(error, message):
    assert page_message(error) == message


def test_a_users_text_that_looks_like_a_flag_is_left_alone():
    message = "my --timeout notes.csv has no rows; see --locale."
    assert page_message(InputError(message)) == message
