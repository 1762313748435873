"""Carrying verdicts over to another version of a data set, by instance id."""

from collections import defaultdict

from inspector.degree.state import DegreeChange, DegreeState, Judgement


def carried_verdicts(earlier: DegreeState, state: DegreeState) -> tuple[DegreeChange, list[str], list[int]]:
    """The change, a sentence for each verdict that no longer applies, and the newly flagged positions."""
    positions = defaultdict(list)
    for position, instance in enumerate(state.instances):
        if instance.id:
            positions[instance.id].append(position)
    verdicts: dict[int, Judgement] = {}
    stale, known = [], set()
    for before, instance in enumerate(earlier.instances):
        verdict, matches = earlier.verdict(before), positions.get(instance.id, [])
        if not matches and verdict != "unreviewed":
            stale.append(f"Instance {instance.index} was {verdict}, and is not in this data set.")
        for position in matches:
            # An id does not cover the trace record or the files, so the same instance can have broken since.
            broke = state.instances[position].severity == "error" and instance.severity != "error"
            if instance.flagged and not broke:
                known.add(position)
            if broke and verdict == "accepted":
                stale.append(f"Instance {instance.index} was accepted, and now has an error.")
            elif verdict != "unreviewed" and state.verdict(position) not in ("unreviewed", verdict):
                stale.append(
                    f"Instance {instance.index} was {verdict}, and this review has decided otherwise."
                )
            elif verdict != "unreviewed":
                verdicts[position] = verdict
    decisions = [
        decision
        for verdict in sorted(set(verdicts.values()))
        for decision in state.deciding((at for at in verdicts if verdicts[at] == verdict), verdict).decisions
    ]
    new = [at for at, instance in enumerate(state.instances) if instance.flagged and at not in known]
    return DegreeChange(decisions), stale, new
