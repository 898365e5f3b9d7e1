"""Whether an answer that a page shows is the real one.

A page may leave out fields, the end of a list, and whole lines. `…` stands for any characters, and
a time stands for any time.
"""

import json
import re

_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?"


def is_shown_by(answer, printed):
    if answer.language == "json":
        return any(fits(json.loads(answer.source), value) for value in _json_values(printed))
    lines = iter(" ".join(line.split()) for line in printed.splitlines())
    wanted = (" ".join(line.split()) for line in answer.source.splitlines() if line.strip())
    return all(any(fits(shown, line) for line in lines) for shown in wanted)


def fits(shown, real):
    if isinstance(shown, dict) and isinstance(real, dict):
        return all(name in real and fits(value, real[name]) for name, value in shown.items())
    if isinstance(shown, list) and isinstance(real, list) and shown:
        return len(shown) <= len(real) and all(map(fits, shown, real))
    if isinstance(shown, str) and isinstance(real, str):
        return re.fullmatch(_pattern_for(shown), real, re.DOTALL) is not None
    return shown == real and isinstance(shown, bool) == isinstance(real, bool)


def _pattern_for(shown):
    between_times = re.split(_TIME, shown)
    return _TIME.join(re.escape(part).replace("…", ".*") for part in between_times)


def _json_values(printed):
    """Each object or list that begins a line."""
    for start in re.finditer(r"^[{\[]", printed, re.MULTILINE):
        try:
            yield json.JSONDecoder().raw_decode(printed, start.start())[0]
        except ValueError:
            continue
