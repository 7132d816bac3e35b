import json
import random

from factrail.server.bodies import _has_more_values


def test_values_are_counted_whatever_the_strings_hold():
    chance = random.Random(0)

    def text():
        return "".join(chance.choices('",[{\\x', k=chance.randint(0, 6)))

    for _ in range(300):
        record = {f"{text()}{number}": [text(), 1] for number in range(chance.randint(1, 5))}
        body, values = json.dumps(record).encode(), 3 * len(record)
        assert (_has_more_values(body, values), _has_more_values(body, values - 1)) == (False, True), body
