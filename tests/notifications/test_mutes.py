from fnmatch import fnmatchcase

from hypothesis import given
from hypothesis import strategies as st

from nuntius.notifications.people import is_muted


@given(st.text("ab*", min_size=1, max_size=7), st.text("ab", min_size=1, max_size=6))
def test_a_pattern_matches_as_a_shell_would_match_it(pattern, event):
    assert is_muted([pattern], event, "email") == fnmatchcase(event, pattern)
