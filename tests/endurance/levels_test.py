import unittest

from .levels import SLACK, still_growing


def run_with(name, value_at):
    return [dict.fromkeys(SLACK, 20) | {name: value_at(s)} for s in range(1200)]


class Levels(unittest.TestCase):
    def test_a_sawtooth_after_warming_up_is_level(self):
        samples = run_with("disk MB", lambda s: min(s, 300) + s % 200)
        self.assertEqual(still_growing(samples), [])

    def test_a_leak_of_four_megabytes_a_minute_is_not(self):
        samples = run_with("resident MB", lambda s: 200 + s / 15 + s % 30)
        self.assertEqual(still_growing(samples), ["resident MB rose from 281 to 309"])

    def test_nor_is_one_of_two_files_a_minute(self):
        samples = run_with("open files", lambda s: 20 + s // 30)
        self.assertEqual(still_growing(samples), ["open files rose from 46 to 59"])
