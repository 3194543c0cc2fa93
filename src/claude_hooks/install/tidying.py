"""Taking rules out of the permission lists."""

from collections.abc import Sequence

from claude_hooks.changes import documents
from claude_hooks.changes.plan import Plan
from claude_hooks.errors import CommandError
from claude_hooks.jsontext.edits import Put, apply, without_items
from claude_hooks.permissions import tidying
from claude_hooks.permissions.overlaps import Overlaps
from claude_hooks.permissions.rules import Permissions
from claude_hooks.permissions.tidying import Offer, Removal
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Source
from claude_hooks.spec.keys import PERMISSION_LISTS
from claude_hooks.wording import count


class Tidying:
    """What can go from the project's and the local file, or from those of one scope."""

    def __init__(self, plan: Plan, scope: str | None) -> None:
        self.plan = plan
        setup = Setup(plan.places, plan)
        scopes = [scope] if scope else ["project", "local"]
        self.sources = [each for each in setup.layers if each.layer in scopes and each.exists]
        for source in self.sources:
            _require_loading(source)
        permissions = Permissions(setup)
        if len(self.sources) > 1:
            self.sources = [each for each in self.sources if each not in permissions.linked_files]
        self.spare = tidying.spare_rules(Overlaps(permissions), self.sources)
        self.offers = tidying.offers(self.sources, self.spare)

    def carry_out(self, accepted: Sequence[Offer]) -> None:
        removals = list(self.spare)
        for offer in set(accepted):
            removals += self.offers[offer]
        for source in self.sources:
            own = [removal for removal in removals if removal.rule.source is source]
            if own:
                documents.save(self.plan, _without(source, own))
                name = self.plan.places.show(source.path)
                self.plan.notes.append(f"Took {count(len(own), 'rule')} out of {name}")


def _require_loading(source: Source) -> None:
    documents.editable(source)
    if violation := source.dropped_by:
        raise CommandError(
            f"{documents.locate(source, violation)}. Claude Code ignores this whole file. "
            "`claude-hooks doctor` shows how to fix it; nothing was changed"
        )


def _without(source: Source, removals: list[Removal]) -> Source:
    # The wider rule of a merge stands where the first of its members stood.
    firsts = {each.replacement: each.rule for each in reversed(removals) if each.replacement}
    merges = [Put(rule.path, wider) for wider, rule in firsts.items()]
    document = apply(documents.editable(source), *merges)
    deleted = {removal.rule for removal in removals} - set(firsts.values())
    for decision in PERMISSION_LISTS:
        if indexes := {rule.position for rule in deleted if rule.decision == decision}:
            document = without_items(document, ("permissions", decision), indexes)
    return Source(source.layer, source.path, source.saved._replace(text=document.text))
