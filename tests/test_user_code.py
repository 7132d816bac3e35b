from factrail.user_code import fingerprint_of


class First:
    pass


class Second:
    pass


def test_a_class_is_known_by_its_own_source():
    assert fingerprint_of(First) == fingerprint_of(First()) != fingerprint_of(Second)
