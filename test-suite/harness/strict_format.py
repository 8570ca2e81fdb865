"""A test format for lit: lit reads and substitutes the RUN lines, and run-lines.bash runs them."""

import os
import re
import shlex

import lit.formats
from lit import Test, TestRunner

RUN_LINES = os.path.join(os.path.dirname(os.path.abspath(__file__)), "run-lines.bash")


class StrictShTest(lit.formats.ShTest):
    def execute(self, test, lit_config):
        script = TestRunner.parseIntegratedTestScript(test)
        if isinstance(script, Test.Result):
            return script
        folder, base = TestRunner.getTempPaths(test)
        os.makedirs(folder, exist_ok=True)
        words = ["bash", RUN_LINES]
        for line in TestRunner.applySubstitutions(script, TestRunner.getDefaultSubstitutions(test, folder, base)):
            words += re.fullmatch(TestRunner.kPdbgRegex, line).groups()
        command = "{ set +x; } 2>/dev/null; " + shlex.join(words)
        out, err, status, timeout = TestRunner.executeScript(test, lit_config, base, [command], os.path.dirname(folder))
        return Test.Result(Test.TIMEOUT if timeout else Test.FAIL if status else Test.PASS, out + err)
