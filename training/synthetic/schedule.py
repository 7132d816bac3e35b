"""Weekly opening hours, and what can be said of them."""

from collections.abc import Callable
from random import Random

from .facts import ABSENT, Fact, Fields
from .rows import Fault
from .templates import fill, load

Hours = tuple[int, int]
"""Opening and closing, in minutes after midnight."""

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_FORMATS = ("{}:{}-{}:{}", "{}:{}-{}:{}", "{:02}:{:02}-{:02}:{:02}", "{}:{:02} - {}:{:02}")


def schedule_fact(rng: Random) -> Fact:
    """A claim about the days or hours of opening, which one day of the wrong schedule breaks."""
    key, layout = fill(rng, "<hours|hours|opening hours|business hours|open times>"), rng.choice(_FORMATS)
    paths = [(key, day) for day in _DAYS]

    def written(hours: Hours) -> str:
        return layout.format(*divmod(hours[0], 60), *divmod(hours[1], 60))

    usual = (rng.randrange(6 * 60, 12 * 60, 30), rng.randrange(15 * 60, 22 * 60, 30))
    week: Fields = {path: written(rng.choice([usual, _shifted(rng, usual)])) for path in paths}
    if rng.random() < 0.25:
        return _closed_day(rng, week, written(usual))
    return _open_days(rng, week, usual, written)


def _closed_day(rng: Random, week: Fields, usual: str) -> Fact:
    closed, other = rng.sample(list(week), 2)
    phrase = fill(rng, "<is closed on|does not open on|is open every day except|opens daily except on> ")
    change = {closed: usual, other: rng.choice(["closed", week[other]])}
    return Fact(f"{phrase}[{closed[1]}s]", week | {closed: "closed"}, change, "contradicted")


def _open_days(rng: Random, week: Fields, usual: Hours, written: Callable[[Hours], str]) -> Fact:
    paths = list(week)
    first, last, wording = rng.choice(load("words")["day_ranges"])
    if first == last:
        first = last = rng.randrange(7)
    days = fill(rng, wording, {"first": _DAYS[first], "last": _DAYS[last]})
    inside = paths[first : last + 1]
    week = week | {path: rng.choice(["closed", ABSENT]) for path in paths if path not in inside and rng.random() < 0.3}
    broken = rng.choice([inside[0], inside[-1], rng.choice(inside)])
    shut: list[tuple[object, Fault]] = [("closed", "contradicted"), (ABSENT, "unsupported")]
    wrong, fault = rng.choice(shut)
    if rng.random() < 0.3:
        # Naming the open days suggests that the rest are not.
        rest = {path: rng.choice(shut)[0] for path in paths if path not in inside}
        return Fact(f"is open [{days}]", week | rest, {broken: wrong}, fault)

    style = rng.randrange(4)
    times = fill(
        rng,
        "<from {a} to {b}|from {a} until {b}|between {a} and {b}>",
        {"a": _clock(usual[0], style), "b": _clock(usual[1], style)},
    )
    if rng.random() < 0.8:
        wrong, fault = written(_shifted(rng, usual)), "contradicted"
    change = {broken: wrong}
    if len(inside) == 1 and fault == "contradicted" and wrong != "closed":
        times = f"[{times}]"
    else:
        days = f"[{days}]"
    phrase = fill(rng, "<is open|is open|operates> <{days} {times}|{times} {days}>", {"days": days, "times": times})
    return Fact(phrase, week | dict.fromkeys(inside, written(usual)), change, fault)


def _shifted(rng: Random, hours: Hours) -> Hours:
    step = rng.choice([-120, -60, -60, -30, 30, 60, 120])
    return (hours[0] + step, hours[1]) if rng.random() < 0.4 else (hours[0], hours[1] + step)


def _clock(minutes: int, style: int) -> str:
    hour, minute = divmod(minutes, 60)
    if style == 0:
        return f"{hour}:{minute:02}"
    half = "AM" if hour < 12 else "PM"
    digits = f"{hour % 12}:{minute:02}" if minute or style == 1 else str(hour % 12)
    return f"{digits} {half.lower() if style == 2 else half}"
