"""Which baseline a finding is held against: the one that is named, or that of its config."""

import os

from webmcp_lint.config.settings import Config, Configs
from webmcp_lint.engine.baseline import Baseline
from webmcp_lint.engine.judge import in_order
from webmcp_lint.engine.listing import relative
from webmcp_lint.engine.session import Session
from webmcp_lint.model.findings import Finding
from webmcp_lint.model.product import LintError


def baseline_path(configs: Configs, config: Config) -> str | None:
    """From the working folder."""
    stated = configs.limits(config).get("baseline")
    if stated is None:
        return None
    path = os.path.join(os.path.dirname(stated.path), stated.value.replace("\\", "/"))
    shown = relative(os.path.normpath(path), os.path.realpath(os.getcwd()))
    if os.path.exists(path) and not os.path.isfile(path):
        raise LintError(f"{shown}: the config names it as the baseline, and it is not a file")
    return shown


class Baselines:
    def __init__(self, named: str | None = None, may_be_new: bool = False) -> None:
        self._named = named
        self._may_be_new = may_be_new
        self._read = {named: Baseline(named, may_be_new)} if named else {}

    def shares(self, findings: list[Finding], session: Session) -> dict[Baseline, list[Finding]]:
        """Each baseline that covers a part of the run, with the findings of that part."""
        project, configs = session.project, session.configs
        linted = dict.fromkeys(map(configs.in_folder, project.folders))
        linted |= dict.fromkeys(map(configs.of, filter(project.is_shown, project.paths)))
        by_config: dict[Config, list[Finding]] = {config: [] for config in linted}
        for finding in findings:
            by_config.setdefault(configs.of(finding.span.file.path), []).append(finding)
        shares: dict[Baseline, list[Finding]] = {baseline: [] for baseline in self._read.values()}
        for config, own in by_config.items():
            if path := self._named or baseline_path(configs, config):
                if path not in self._read:
                    self._read[path] = Baseline(path, self._may_be_new)
                shares.setdefault(self._read[path], []).extend(own)
        return {baseline: sorted(own, key=in_order) for baseline, own in shares.items()}

    def new_among(self, findings: list[Finding], session: Session) -> list[Finding]:
        return without_known(findings, self.shares(findings, session), session)


def without_known(
    findings: list[Finding], shares: dict[Baseline, list[Finding]], session: Session
) -> list[Finding]:
    covered = {id(finding) for own in shares.values() for finding in own}
    new = [f for baseline, own in shares.items() for f in baseline.new_among(own, session)]
    uncovered = [finding for finding in findings if id(finding) not in covered]
    return sorted([*new, *uncovered], key=in_order) if len(shares) > 1 or uncovered else new
