"""python3 -m console [-k PATTERN] runs the console's tests."""

import sys
import unittest

from console.harness import Browser, ConsoleTest

ConsoleTest.browser = Browser()
try:
    modules = [f"console.{name}_test" for name in ("pages", "editor", "access")]
    unittest.main(module=None, argv=[*sys.argv, "--verbose", *modules])
finally:
    ConsoleTest.browser.driver.quit()
